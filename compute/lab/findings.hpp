#pragma once

#include <string>
#include <vector>

#include "compute/core/limits.hpp"
#include "compute/core/timeline.hpp"

namespace warpglass::lab {

/// One thing that holds a frame back.
struct Finding {
  /// transfers, host, launches, little-work, idle-threads, occupancy, spills, doubles, bandwidth or compute.
  std::string rule;
  std::string text;
  double share = 0;      ///< Of the frame, for the stages concerned.
  double most_gain = 0;  ///< The frame's greatest speed-up from this cure alone, or 0 if nothing bounds it.
};

/// Reads nothing but the timeline and the limits. The largest share of the frame comes first.
std::vector<Finding> find_causes(const FrameTiming& frame, const Limits& limits);

/// What a kernel's compilation alone shows, for one that could not be timed.
std::vector<Finding> find_causes(const StageTiming& untimed);

}  // namespace warpglass::lab
