#pragma once

#include <filesystem>

#include "compute/sweep/outcome.hpp"

namespace warpglass::sweep {

struct Options {
  std::filesystem::path folder;
  std::optional<Backend> backend;
  bool fresh = false;   ///< Repeats the runs that the folder already has.
  std::string plotted;  ///< The metric for plot.svg.
  int jobs = 0;         ///< The runs that go at once, or 0 for as many as keep a GPU busy.
  Ranks* ranks = &Ranks::alone();

  /// Called with the outcome whenever its files have been written. With several jobs, this and the progress
  /// report come from any of their threads, one at a time.
  std::function<void(const Outcome&)> observe;

  /// Called when a long stretch with no progress report begins and ends. The program may safely exit during
  /// one.
  std::function<void(bool)> setting_up = [](bool /*begins*/) {};
};

/// Does the runs that the folder lacks, each into a folder of its own. A run that fails is recorded, and the
/// rest go on. Ranks take turns at the runs, and the first gets the whole outcome. Throws InputError, before
/// any run, if one's scene is wrong or the folder holds other results, and RunError if a file cannot be
/// written.
Outcome run_sweep(const Plan& plan, const Options& options, const ProgressReport& report);

}  // namespace warpglass::sweep
