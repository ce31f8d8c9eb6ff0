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
};

/// All of one stage's work in a frame.
struct StageTiming {
  std::string name;
  double milliseconds = 0;
  double bytes = 0;
  double flops = 0;
};

struct FrameTiming {
  std::int64_t frame = 0;
  std::vector<StageTiming> stages;
  double bus_bytes = 0;

  void add(const Stage& stage, double milliseconds);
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

}  // namespace warpglass
