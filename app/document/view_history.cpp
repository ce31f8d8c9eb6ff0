#include "app/document/view_history.hpp"

#include <algorithm>

#include "app/document/document.hpp"
#include "compute/core/capabilities/navigation.hpp"

namespace warpglass {

ViewHistory::ViewHistory(Document& document, QObject* parent)
    : QObject(parent), document_(document), places_{document.lastGood()} {
  constexpr int restMilliseconds = 700;
  rest_.setSingleShot(true);
  rest_.setInterval(restMilliseconds);
  connect(&rest_, &QTimer::timeout, this, &ViewHistory::keepCurrent);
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

bool ViewHistory::hasMoved() const {
  const Scene& now = document_.lastGood();
  const Scene& place = places_[current_];
  return &now.type() == &place.type() &&
         std::ranges::any_of(navigation_of(now.type()).view_sections,
                             [&](const auto& key) { return !now.has_same(key, place); });
}

void ViewHistory::keepCurrent() {
  constexpr std::size_t maxViews = 200;
  if (!hasMoved()) {
    return;
  }
  places_.erase(places_.begin() + static_cast<std::ptrdiff_t>(current_) + 1, places_.end());
  places_.push_back(document_.lastGood());
  if (places_.size() > maxViews) {
    places_.pop_front();
  }
  current_ = places_.size() - 1;
  emit changed();
}

void ViewHistory::goBack() {
  keepCurrent();
  if (current_ > 0) {
    --current_;
    goTo(places_[current_]);
  }
}

void ViewHistory::goForward() {
  if (canGoForward()) {
    ++current_;
    goTo(places_[current_]);
  }
}

void ViewHistory::goTo(const Scene& place) {
  Scene after = document_.draft();
  for (const std::string& section : navigation_of(after.type()).view_sections) {
    after.copy_section(section, place);
  }
  document_.goTo(after, tr("change of place"));
  emit changed();
}

}  // namespace warpglass
