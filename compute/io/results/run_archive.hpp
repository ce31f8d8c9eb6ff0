#pragma once

// The runs that the window keeps. Each is a results folder, with a run.json that describes it.

#include <filesystem>

#include "compute/core/run/run.hpp"
#include "compute/io/results/checkpoint.hpp"
#include "compute/io/results/folder_lock.hpp"

namespace warpglass {

struct KeptRun {
  std::filesystem::path folder;
  int number = 1;    ///< Counts the runs of one scene.
  std::string name;  ///< The user's name for it. May be empty.
  std::string source;
  std::string title;    ///< The scene's title, or its file's name.
  std::string changes;  ///< What differs from the run before it.
  double time = 0;      ///< When it began to be kept, in seconds since 1970.
  double fraction = 0;  ///< How much of it is done.
  Backend backend = Backend::cpu;

  std::string label() const { return name.empty() ? "Run " + std::to_string(number) : name; }
  bool has_results() const;
  bool has_checkpoint() const;
  /// Throws InputError.
  Scene scene() const;
};

class RunArchive {
 public:
  static constexpr double default_budget = 2e9;
  static constexpr std::size_t max_runs = 200;

  /// The budget is in bytes.
  RunArchive(std::filesystem::path folder, double budget) : folder_(std::move(folder)), budget_(budget) {}

  const std::filesystem::path& folder() const { return folder_; }
  double budget() const { return budget_; }
  double bytes_used() const;

  /// The runs with results or a checkpoint, the newest first.
  std::vector<KeptRun> list() const;

  /// These throw RunError.
  static void rename(const KeptRun& run, const std::string& name);
  static void remove(const KeptRun& run);

  /// Deletes the oldest runs until the rest fit the budget. It spares those that have a name, and those that
  /// a window is still working on.
  void trim() const;

 private:
  std::filesystem::path folder_;
  double budget_;
};

/// Keeps one run in an archive. Its folder is made when there is first something to keep.
class RunKeeper {
 public:
  static constexpr double checkpoint_seconds = 60;

  /// `previous` is the folder of the run to compare it with. If that is empty, it is the newest of its scene.
  RunKeeper(Run& run, std::filesystem::path previous, double checkpoint_interval = checkpoint_seconds);

  /// Empty until something has been kept.
  const std::filesystem::path& folder() const { return kept_.folder; }

  /// Goes on from an unfinished run's checkpoint, and in its folder. Throws InputError, and the run must then
  /// be discarded.
  void resume(const KeptRun& unfinished);

  /// Stores the results so far, in place of any that it stored before. Fields that would take over half the
  /// budget are left out. Throws RunError.
  void keep_results(const RunArchive& archive);

  /// Saves a checkpoint if one is due or, with `now`, if the run is long enough to be worth one. Returns
  /// whether it did. Throws RunError if it cannot, as for a state larger than the budget.
  bool keep_checkpoint(const RunArchive& archive, bool now);

 private:
  void prepare(const RunArchive& archive);
  void describe();

  Run& run_;
  std::filesystem::path previous_;
  double checkpoint_interval_;
  KeptRun kept_;
  std::optional<FolderLock> lock_;
  std::optional<Checkpoints> checkpoints_;
  double checkpointed_at_ = 0;  ///< The run's stepping time at the last checkpoint.
};

}  // namespace warpglass
