#pragma once

#include "compute/lab/profile/analysis/steady_part.hpp"
#include "compute/lab/profile/profile.hpp"

namespace warpglass::lab::profiler {

/// The most calls, and the most operations, that a timeline holds.
inline constexpr int max_timeline_events = 50'000;

/// The recording's timeline. Of a long run it holds the end of start-up, and the first steady frames.
Timeline build_timeline(const SteadyPart& steady);

}  // namespace warpglass::lab::profiler
