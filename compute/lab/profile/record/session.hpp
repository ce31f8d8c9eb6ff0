#pragma once

#include <functional>

#include "compute/lab/profile/recording.hpp"

namespace warpglass::lab::profiler {

struct SessionOptions {
  std::vector<std::string> command;
  std::string recorder_path;
  double seconds = 0;  ///< The time after which the program is stopped, or 0.
  bool reads_counters = true;

  /// Is given the mean frame about ten times a second.
  std::function<void(const FrameTiming&)> on_frame;
};

/// Runs a program with the recorder in each of its processes, until it ends. Signals are passed on to it. The
/// recording still lacks its limits and tracing cost. Throws InputError if the program cannot be started.
Recording record_program(const SessionOptions& options);

}  // namespace warpglass::lab::profiler
