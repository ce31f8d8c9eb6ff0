#include "app/place_history.hpp"

#include <algorithm>

#include "app/document.hpp"
#include "compute/core/capabilities/navigation.hpp"

namespace warpglass {

PlaceHistory::PlaceHistory(Document& document, QObject* parent)
    : QObject(parent), document_(document), places_{document.lastGood()} {
  constexpr int restMilliseconds = 700;
  rest_.setSingleShot(true);
  rest_.setInterval(restMilliseconds);
  connect(&rest_, &QTimer::timeout, this, &PlaceHistory::keepCurrent);
  connect(&document, &Document::changed, this, [this] {
    rest_.start();
    emit changed();
  });
  connect(&document, &Document::replaced, this, [this] {
    places_ = {document_.lastGood()};
    current_ = 0;
    emit changed();
  });
}

bool PlaceHistory::hasMoved() const {
  const Scene& now = document_.lastGood();
  const Scene& place = places_[current_];
  return &now.type() == &place.type() &&
         std::ranges::any_of(navigation_of(now.type()).place_sections,
                             [&](const auto& key) { return !now.has_same(key, place); });
}

void PlaceHistory::keepCurrent() {
  constexpr std::size_t mostPlaces = 200;
  if (!hasMoved()) {
    return;
  }
  places_.erase(places_.begin() + static_cast<std::ptrdiff_t>(current_) + 1, places_.end());
  places_.push_back(document_.lastGood());
  if (places_.size() > mostPlaces) {
    places_.pop_front();
  }
  current_ = places_.size() - 1;
  emit changed();
}

void PlaceHistory::goBack() {
  keepCurrent();
  if (current_ > 0) {
    --current_;
    goTo(places_[current_]);
  }
}

void PlaceHistory::goForward() {
  if (canGoForward()) {
    ++current_;
    goTo(places_[current_]);
  }
}

void PlaceHistory::goTo(const Scene& place) {
  Scene after = document_.draft();
  for (const std::string& section : navigation_of(after.type()).place_sections) {
    after.copy_section(section, place);
  }
  document_.goTo(after, tr("change of place"));
  emit changed();
}

}  // namespace warpglass
