#pragma once

#include <string>
#include <vector>

#include "compute/core/timing/limits.hpp"
#include "compute/core/timing/timeline.hpp"

namespace warpglass::lab {

/// One bottleneck of a frame.
struct Finding {
  /// The rule's name: transfers, host, launches, little-work, idle-threads, occupancy, spills, doubles,
  /// bandwidth or compute.
  std::string rule;
  std::string text;
  double share = 0;  ///< The fraction of the frame that the stages concerned take.
  /// The frame's greatest speed-up from this fix alone, or 0 if nothing bounds it.
  double max_gain = 0;
};

/// Finds a frame's bottlenecks from the timeline and the limits alone, largest first.
std::vector<Finding> find_causes(const FrameTiming& frame, const Limits& limits);

/// The findings from compilation alone, for a kernel that could not be timed.
std::vector<Finding> find_causes(const StageTiming& untimed);

}  // namespace warpglass::lab
