#pragma once

#include <string>

#include "compute/lab/profile/recording.hpp"

namespace warpglass {

/// The path of the library that is injected into a profiled program. Throws RunError if it cannot work here.
std::string recorderPath();

/// What the recorder adds to calls and kernels on this GPU. It is measured the first time, in a child process
/// with the recorder and in this one without, and then kept in the cache.
lab::profiler::TracingCost tracingCost();

}  // namespace warpglass
