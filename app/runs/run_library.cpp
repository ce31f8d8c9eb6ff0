#include "app/runs/run_library.hpp"

#include <QSettings>
#include <algorithm>
#include <ranges>

#include "compute/core/files/user_folders.hpp"

namespace warpglass {
namespace {

/// With more runs than this on a plot, a new one takes the place of the oldest.
constexpr int maxOverlaidRuns = 6;

}  // namespace

CurveSource RunLibrary::Item::source() const {
  if (kept && !run) {
    run = std::make_shared<const StoredRun>(kept->folder);
  }
  return {label, run, measurement};
}

RunLibrary::RunLibrary(QObject* parent)
    : QObject(parent),
      archive_(state_folder() / "runs",
               QSettings().value("runBudget", RunArchive::default_budget).toDouble()) {
  refresh();
}

void RunLibrary::refresh() {
  std::vector<Item> items;
  std::ranges::copy_if(items_, std::back_inserter(items), [](const Item& item) { return !item.kept; });
  for (const KeptRun& kept : archive_.list()) {
    const Item* known = find(kept.folder);
    items.push_back({kept.folder, kept.label(), kept, nullptr, known != nullptr && known->isOverlaid,
                     known != nullptr ? known->run : nullptr});
  }
  items_ = std::move(items);
  bytesUsed_ = archive_.bytes_used();
  chosen_ = find(chosen_) != nullptr ? chosen_ : "";
  emit changed();
}

void RunLibrary::setBudget(double bytes) {
  QSettings().setValue("runBudget", bytes);
  archive_ = {archive_.folder(), bytes};
  emit budgetChanged();
  archive_.trim();
  refresh();
}

const RunLibrary::Item* RunLibrary::find(const std::string& path) const {
  const auto found = std::ranges::find(items_, path, &Item::path);
  return found == items_.end() ? nullptr : &*found;
}

const RunLibrary::Item& RunLibrary::add(Item item) {
  std::erase_if(items_, [&](const Item& other) { return other.path == item.path; });
  items_.insert(items_.begin(), std::move(item));
  emit changed();
  return items_.front();
}

const RunLibrary::Item& RunLibrary::openResults(const std::string& path) {
  auto run = std::make_shared<const StoredRun>(path);
  return add({.path = run->data_file(), .label = run->name(), .run = run});
}

const RunLibrary::Item& RunLibrary::openMeasurement(const std::string& path) {
  return add({.path = path,
              .label = std::filesystem::path(path).stem(),
              .measurement = std::make_shared<const Measurement>(path),
              .isOverlaid = true});
}

void RunLibrary::rename(const std::string& path, const std::string& name) {
  const auto item = std::ranges::find(items_, path, &Item::path);
  if (item != items_.end() && item->kept) {
    RunArchive::rename(*item->kept, name);
  } else if (item != items_.end() && !name.empty()) {
    item->label = name;
  }
  refresh();
}

void RunLibrary::remove(const std::string& path) {
  if (const Item* item = find(path); item != nullptr && item->kept) {
    RunArchive::remove(*item->kept);
  }
  std::erase_if(items_, [&](const Item& item) { return item.path == path; });
  refresh();
}

void RunLibrary::setOverlaid(const std::string& path, bool overlaid) {
  for (Item& item : items_) {
    item.isOverlaid = item.path == path ? overlaid : item.isOverlaid;
  }
  emit changed();
}

void RunLibrary::noteKept(const std::string& path, bool overlays) {
  const bool isNew = find(path) == nullptr || !find(path)->hasResults() || !ofThisScene_.contains(path);
  if (const Item* known = find(path)) {
    known->run.reset();
  }
  latest_ = path;
  ofThisScene_.insert(path);
  {
    const QSignalBlocker quiet(this);
    refresh();
  }
  int overlaid = 0;
  for (Item& item : items_) {
    item.isOverlaid = item.path == path && isNew ? overlays && item.hasResults() : item.isOverlaid;
    item.isOverlaid = item.isOverlaid && (!item.kept || ++overlaid <= maxOverlaidRuns);
  }
  emit changed();
}

void RunLibrary::noteNewRun() {
  if (!latest_.empty() || !chosen_.empty()) {
    latest_.clear();
    chosen_.clear();
    emit changed();
  }
}

void RunLibrary::noteNewScene() {
  for (Item& item : items_) {
    item.isOverlaid = item.isOverlaid && item.measurement;
  }
  ofThisScene_.clear();
  latest_.clear();
  chosen_.clear();
  emit changed();
}

void RunLibrary::choose(const std::string& path) {
  const Item* item = find(path);
  chosen_ = item != nullptr && item->hasResults() ? path : "";
  emit changed();
}

const RunLibrary::Item* RunLibrary::subject() const {
  const Item* item = find(chosen_.empty() ? latest_ : chosen_);
  return item != nullptr && item->hasResults() ? item : nullptr;
}

std::vector<CurveSource> RunLibrary::sources(const std::optional<std::string>& liveLabel) const {
  std::vector<CurveSource> all;
  const Item* shown = subject();
  for (const Item& item : std::views::reverse(items_)) {
    if (&item == shown && liveLabel) {
      all.push_back({item.label});
    } else if (&item == shown || (item.isOverlaid && item.hasResults())) {
      all.push_back(item.source());
    }
  }
  if (shown == nullptr && liveLabel) {
    all.push_back({*liveLabel});
  }
  for (const Item& item : items_) {
    if (item.measurement && item.isOverlaid) {
      all.push_back(item.source());
    }
  }
  return all;
}

}  // namespace warpglass
