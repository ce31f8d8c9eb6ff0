#pragma once

#include "compute/lab/profile/analysis/steady_part.hpp"
#include "compute/lab/profile/profile.hpp"

namespace warpglass::lab::profiler {

/// Gives a profile its mean frame and its hot lines, and the findings of the rules about single kernels. The
/// verdict names the kernels that are at a limit.
void analyze_kernels(const SteadyPart& steady, Profile& profile);

}  // namespace warpglass::lab::profiler
