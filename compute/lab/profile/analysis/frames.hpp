#pragma once

#include "compute/lab/profile/analysis/replay.hpp"

namespace warpglass::lab::profiler {

/// Finds the repeating frame. Returns the first call of each steady frame, and then the call after the last.
/// A program with no main loop is one frame, from its first work on the GPU to its last. Empty without work.
std::vector<int> find_frames(const Recording& recording, const DependencyGraph& graph,
                             const Schedule& schedule);

}  // namespace warpglass::lab::profiler
