#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compute/core/timing/counters.hpp"

namespace warpglass {

/// A named piece of work, with the bytes and flops that it needs at the least. 0 means not counted.
struct Stage {
  const char* name = "";  ///< A string literal.
  double bytes = 0;
  double flops = 0;
  bool crosses_bus = false;
  double double_share = 0;  ///< The fraction of the flops that are in double precision.
};

/// What is known of a GPU kernel's launch. 0 means unknown.
struct KernelFacts {
  int block_threads = 0;
  double blocks = 0;
  double busy_threads = 0;  ///< The threads that have work to do. On the CPU, their mean over the frame.
  double active_lanes = 0;  ///< The measured warp execution efficiency, from 0 to 1.
  int registers = 0;
  /// Local memory a thread: register spills, and arrays that are indexed at run time.
  int local_bytes = 0;
  int spill_bytes = 0;
  int shared_bytes = 0;
  int resident_blocks = 0;  ///< The occupancy limit, in blocks a multiprocessor.
  int double_line = 0;      ///< The first source line that promotes a float to a double.
};

/// All of one stage's work in a frame.
struct StageTiming {
  std::string name;
  double milliseconds = 0;
  double bytes = 0;
  double flops = 0;
  double launches = 0;
  double double_share = 0;
  bool crosses_bus = false;
  bool on_host = false;
  KernelFacts kernel;  ///< The facts of its launch with the most threads.
  Counters counters;   ///< The sum over its launches, if the hardware's counters were read.

  void add(const StageTiming& more);

  /// Scales the counters of one launch to the stage. They give its bytes and flops, unless it declares them.
  void set_counters(const Counters& launch);
};

/// Work on the host that was timed by the wall clock.
inline StageTiming host_stage(std::string name, double milliseconds) {
  return {.name = std::move(name), .milliseconds = milliseconds, .launches = 1, .on_host = true};
}

/// One launch or copy, for a trace.
struct Span {
  std::string stage;
  std::string kernel;             ///< The kernel's name, if its launch shape can be tuned.
  double start_milliseconds = 0;  ///< The time since its queue was created.
  double milliseconds = 0;
  bool on_host = false;
};

struct FrameTiming {
  std::int64_t frame = 0;
  std::vector<StageTiming> stages;
  double bus_bytes = 0;
  /// The frame's time on the host's clock, gaps between the stages included.
  double wall_milliseconds = 0;
  std::vector<Span> spans;  ///< Empty unless `Queue::keep_spans` was called.

  void add(const StageTiming& stage);
  double milliseconds() const;
  const StageTiming* find(std::string_view name) const;
};

struct StageSummary {
  StageTiming total;
  std::size_t frames = 0;
  double median_milliseconds = 0;
  double p99_milliseconds = 0;
};

/// Interpolates between the two nearest samples. `fraction` is 0.5 for the median. 0 if there are none.
double percentile(std::vector<double> samples, double fraction);

/// Statistics of each stage over the frames in which it ran, in order of first appearance.
std::vector<StageSummary> summarize(const std::vector<FrameTiming>& frames);

/// Each stage's time and work, summed and divided by the number of frames.
FrameTiming mean_frame(const std::vector<FrameTiming>& frames);

}  // namespace warpglass
