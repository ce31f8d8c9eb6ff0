#pragma once

// The threads that call CUDA, and the sampling of their stacks in between those calls.

#include <atomic>
#include <ctime>

#include "compute/recorder/stacks.hpp"

namespace warpglass::recorder {

struct HostThread {
  std::uint32_t id = 0;
  int scratch = -1;  ///< A file for Python's tracebacks.

  /// When the thread last left CUDA and the recorder, or 0 while it is in them.
  std::atomic<std::int64_t> outside_since = 0;

  // A sample, which the signal handler fills and `collect_samples` empties.
  std::atomic<bool> has_sample = false;
  std::int64_t sample_time = 0;
  std::uint64_t samples = 0;
  Backtrace stack;
  ScriptTraceback traceback;

  timer_t timer{};
  std::atomic<bool> has_ended = false;
};

/// The calling thread, which is sampled from its first call on.
HostThread& this_thread();

/// Sends the samples that have been taken, and samples a thread that is blocked. Call it every few
/// milliseconds.
void collect_samples();

}  // namespace warpglass::recorder
