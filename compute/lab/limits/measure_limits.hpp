#pragma once

#include <functional>

#include "compute/core/timing/limits.hpp"

namespace warpglass::lab {

/// Measures a device's limits. It takes about a second, and needs the device to itself. The result is cached
/// if possible.
Limits measure_limits(Backend backend);

/// A device's limits from the cache, or else measured now.
Limits device_limits(Backend backend);

// The parts of `measure_limits`.

/// The tenth percentile of a call's time, since noise only ever slows a peak measurement.
double best_seconds(const std::function<void()>& work);

void measure_cpu(Limits& limits);
void measure_gpu(Limits& limits);

/// Flushes the last-level cache, by reading more than it holds.
using CacheFlush = std::function<void()>;
CacheFlush cpu_cache_flush(const Limits& limits);
CacheFlush gpu_cache_flush(const Limits& limits);

}  // namespace warpglass::lab
