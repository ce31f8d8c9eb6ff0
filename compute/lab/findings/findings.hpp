#pragma once

#include <string>
#include <vector>

#include "compute/core/errors.hpp"
#include "compute/core/timing/limits.hpp"
#include "compute/core/timing/timeline.hpp"

namespace warpglass::lab {

/// One bottleneck of a frame.
struct Finding {
  std::string rule;  ///< The rule's name, as the manual lists them.
  std::string text;
  double share = 0;  ///< The fraction of the frame that the stages concerned take.
  /// The frame's greatest speed-up from this fix alone, or 0 if nothing bounds it.
  double max_gain = 0;
  double seconds = 0;  ///< The time that the fix saves: in a frame, or in all of a program's steady part.

  // For a profiled program.
  std::string cure;
  std::string where;  ///< Its lines, or its functions if it has none.
  std::vector<SourceLocation> lines;
};

/// Finds a frame's bottlenecks from the timeline and the limits alone, largest first.
std::vector<Finding> find_causes(const FrameTiming& frame, const Limits& limits);

/// The findings from compilation alone, for a kernel that could not be timed.
std::vector<Finding> find_causes(const StageTiming& untimed);

}  // namespace warpglass::lab
