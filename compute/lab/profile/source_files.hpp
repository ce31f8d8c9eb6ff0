#pragma once

// The two steps that read a profiled program's source files. A file that cannot be read is passed over.

#include "compute/lab/profile/profile.hpp"
#include "compute/lab/profile/recording.hpp"

namespace warpglass::lab::profiler {

/// Gives lines to a program that has them for its kernels (-lineinfo) but not for its host code (-g). A call
/// gets a line only if the kernels' files have exactly one that could have made it.
void match_calls_in_sources(Recording& recording);

/// Copies the lines around those that a profile names into it.
void add_excerpts(Profile& profile);

}  // namespace warpglass::lab::profiler
