#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass {

/// A named piece of work, with the least that it must move and compute. 0 means not counted.
struct Stage {
  const char* name = "";  ///< A string literal.
  double bytes = 0;
  double flops = 0;
  bool crosses_bus = false;
  double double_share = 0;  ///< Of the arithmetic.
};

/// What is known of a GPU kernel's launch. 0 means unknown.
struct KernelFacts {
  int block_threads = 0;
  double blocks = 0;
  double busy_threads = 0;  ///< Those that have work of their own.
  double active_lanes = 0;  ///< The measured share of a warp's lanes that run together.
  int registers = 0;
  int local_bytes = 0;  ///< A thread's spills, and the arrays that it indexes at run time.
  int spill_bytes = 0;
  int shared_bytes = 0;
  int resident_blocks = 0;  ///< The most that a multiprocessor holds at once.
  int double_line = 0;      ///< The first line of its source that turns a float into a double.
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
  KernelFacts kernel;  ///< Of its launch with the most threads.

  void add(const StageTiming& more);
};

/// One launch or copy, for a trace.
struct Span {
  std::string stage;
  std::string kernel;             ///< Empty unless its shape can be tuned.
  double start_milliseconds = 0;  ///< Since its queue was created.
  double milliseconds = 0;
  bool on_host = false;
};

struct FrameTiming {
  std::int64_t frame = 0;
  std::vector<StageTiming> stages;
  double bus_bytes = 0;
  double wall_milliseconds = 0;  ///< On the host's clock, gaps between the stages included.
  std::vector<Span> spans;       ///< Only from a queue that keeps them.

  void add(const Stage& stage, double milliseconds);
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

/// Each stage over the frames in which it ran, in order of first appearance.
std::vector<StageSummary> summarize(const std::vector<FrameTiming>& frames);

/// Each stage's time and work, summed and divided by the number of frames.
FrameTiming mean_frame(const std::vector<FrameTiming>& frames);

}  // namespace warpglass
