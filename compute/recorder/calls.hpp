#pragma once

#include <cstdint>

namespace warpglass::recorder {

/// Subscribes to CUPTI's callbacks, and from then on sends a Call for each outermost call of CUDA.
void trace_calls();

/// The nanoseconds that this thread has spent in those callbacks.
std::int64_t callback_time();

}  // namespace warpglass::recorder
