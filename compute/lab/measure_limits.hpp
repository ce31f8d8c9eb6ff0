#pragma once

#include <functional>

#include "compute/core/limits.hpp"

namespace warpglass::lab {

/// Takes about a second, and needs the device to itself. The result is cached if the cache can be written.
Limits measure_limits(Backend backend);

/// From the cache, or else measured now.
Limits device_limits(Backend backend);

// What `measure_limits` is made of.

/// The time of one call when all goes well: the tenth percentile, since noise only ever slows a limit down.
double best_seconds(const std::function<void()>& work);

void measure_cpu(Limits& limits);
void measure_gpu(Limits& limits);

/// Reads more than the last-level cache holds, so that the next work finds none of its data there.
using CacheFlush = std::function<void()>;
CacheFlush cpu_cache_flush(const Limits& limits);
CacheFlush gpu_cache_flush(const Limits& limits);

}  // namespace warpglass::lab
