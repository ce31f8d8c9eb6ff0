#pragma once

#include <QObject>
#include <set>

#include "app/runs/comparison.hpp"
#include "compute/io/results/run_archive.hpp"

namespace warpglass {

/// The kept runs, with the results and the measurements that have been opened, and which of them are on show.
class RunLibrary : public QObject {
  Q_OBJECT

 public:
  struct Item {
    std::string path;  ///< It identifies the item.
    std::string label;
    std::optional<KeptRun> kept;
    std::shared_ptr<const Measurement> measurement;
    bool isOverlaid = false;
    mutable std::shared_ptr<const StoredRun> run;  ///< A kept run's is read when it is first needed.

    bool hasResults() const { return kept ? kept->has_results() : run != nullptr; }
    /// Throws InputError.
    CurveSource source() const;
  };

  explicit RunLibrary(QObject* parent = nullptr);

  const RunArchive& archive() const { return archive_; }
  /// The archive's size when its list was last read.
  double bytesUsed() const { return bytesUsed_; }
  /// Remembers the budget, in bytes, and deletes what no longer fits.
  void setBudget(double bytes);

  /// Reads the archive's list again.
  void refresh();

  /// What was opened, and then the kept runs from the newest on.
  const std::vector<Item>& items() const { return items_; }
  const Item* find(const std::string& path) const;

  // These throw InputError or RunError.
  const Item& openResults(const std::string& path);
  const Item& openMeasurement(const std::string& path);
  void rename(const std::string& path, const std::string& name);
  /// Deletes a kept run. Anything else only leaves the list.
  void remove(const std::string& path);
  void setOverlaid(const std::string& path, bool overlaid);

  /// Takes the folder that the worker has just written as the latest run.
  void noteKept(const std::string& path, bool overlays);
  /// Call when a run starts, whose results then take the place of any stored ones.
  void noteNewRun();
  /// Call when another scene is opened. No run is overlaid any more.
  void noteNewScene();
  /// Whether a run was made since the scene was opened.
  bool isOfThisScene(const std::string& path) const { return ofThisScene_.contains(path); }

  /// Shows an item's results in place of the latest run's. An empty path goes back to those.
  void choose(const std::string& path);
  const std::string& chosen() const { return chosen_; }
  /// The item whose stored results are on show: the chosen one, or else the latest run. May be null.
  const Item* subject() const;

  /// The subject and the overlaid items, with the runs in the order that they were made. With `liveLabel`,
  /// the running simulation takes the subject's place. Throws InputError.
  std::vector<CurveSource> sources(const std::optional<std::string>& liveLabel = std::nullopt) const;

 signals:
  void changed();
  void budgetChanged();

 private:
  const Item& add(Item item);

  RunArchive archive_;
  double bytesUsed_ = 0;
  std::vector<Item> items_;
  std::set<std::string> ofThisScene_;
  std::string latest_;
  std::string chosen_;
};

}  // namespace warpglass
