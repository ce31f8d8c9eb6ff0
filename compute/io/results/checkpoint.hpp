#pragma once

#include <filesystem>

#include "compute/core/run/run.hpp"

namespace warpglass {

/// Throws InputError if the file is missing or damaged, or is of another scene or back end. The run must then
/// be discarded.
void load_checkpoint(Run& run, const std::filesystem::path& path);

/// Schedules a long run's checkpoints in its results folder. Each rank has a file of its own.
class Checkpoints {
 public:
  static constexpr double default_interval = 300;

  /// The interval is in seconds, and 0 for no checkpoints.
  Checkpoints(Run& run, const std::filesystem::path& folder, double interval = default_interval);

  const std::filesystem::path& file() const { return file_; }
  bool exists() const;

  /// Throws InputError, as `load_checkpoint` does, or if the checkpoint is of another number of ranks.
  void resume();

  /// Makes sure that a run from the start loses no checkpoint. Throws InputError if the folder has one, of
  /// any scene or number of ranks, unless it may be discarded.
  void start_over(bool may_discard) const;

  /// False for a short run, which is quicker to repeat than to save.
  bool worth_saving() const;

  /// Saves atomically, and on all ranks or none. Throws RunError.
  void save() const;

  /// Returns the error if saving fails. That need not stop the run, which may still find room for its
  /// results.
  std::optional<std::string> save_if_due();
  void remove() const;

 private:
  Run& run_;
  std::filesystem::path file_;
  double interval_;
  /// Taken at the start, since an input file may be edited during the run.
  std::uint64_t inputs_checksum_;
  Stopwatch since_start_;
  Stopwatch since_saved_;
};

}  // namespace warpglass
