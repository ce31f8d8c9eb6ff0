#pragma once

#include <functional>

#include "compute/lab/profile/recording.hpp"

namespace warpglass::lab::profiler {

/// Times each of the things that TracingCost lists, in this process. Its difference with and without the
/// recorder is that cost. `excluded` gives a total of seconds that is left out of the host's times.
TracingCost time_calls(const std::function<double()>& excluded);

}  // namespace warpglass::lab::profiler
