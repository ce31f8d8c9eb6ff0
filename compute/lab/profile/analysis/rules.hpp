#pragma once

// The rules about a whole program. Each changes the replay as its cure would, and adds a finding.

#include "compute/lab/profile/analysis/steady_part.hpp"

namespace warpglass::lab::profiler {

/// A copy under this size costs its call and its wait, and not its bytes.
inline constexpr double small_copy_bytes = 32768;

/// `transfers` and `pageable`.
void find_copy_causes(const SteadyPart& steady, std::vector<Finding>& findings);

/// `waits`, `allocation` and `launches`.
void find_call_causes(const SteadyPart& steady, std::vector<Finding>& findings);

/// `host`.
void find_host_causes(const SteadyPart& steady, std::vector<Finding>& findings);

/// Marks the calls whose gaps are the host's own work.
std::vector<bool> follows_host_work(const SteadyPart& steady);

/// Whether a call is a small download that repeats the one before, so that the two could be one.
bool continues_small_copies(const SteadyPart& steady, int call);

}  // namespace warpglass::lab::profiler
