#pragma once

#include <cstddef>
#include <cstdint>

#include "compute/core/math/host_device.hpp"

namespace warpglass::fractal {

inline constexpr int low_count_bits = 31;
inline constexpr std::int64_t max_low_count = (std::int64_t{1} << low_count_bits) - 1;

/// The count of a pixel that has yet to be computed.
inline constexpr std::int32_t pending_count = -1;

WG_HOST_DEVICE inline std::int64_t whole_count(const std::int32_t* low, const std::int32_t* high,
                                               std::size_t pixel) {
  const std::int32_t count = low[pixel];
  return high == nullptr || count == pending_count ? count
                                                   : (std::int64_t{high[pixel]} << low_count_bits) + count;
}

/// Row-major iteration counts. Where count < max_iterations, `count + offset` is the smooth iteration count.
/// Elsewhere, `offset` is below the limit if the point is proved interior: direct iteration stores the
/// iterations that the proof took.
struct Counts {
  std::int32_t* count;
  float* offset;
  std::int32_t* high = nullptr;  ///< The bits from 31 up, where the iteration limit needs them.

  WG_HOST_DEVICE std::int64_t at(std::size_t pixel) const { return whole_count(count, high, pixel); }

  WG_HOST_DEVICE void put(std::size_t pixel, std::int64_t value, float smoothing) const {
    count[pixel] = static_cast<std::int32_t>(value & max_low_count);
    offset[pixel] = smoothing;
    if (high != nullptr) {
      high[pixel] = static_cast<std::int32_t>(value >> low_count_bits);
    }
  }

  WG_HOST_DEVICE Counts from(std::size_t pixel) const {
    return {count + pixel, offset + pixel, high == nullptr ? nullptr : high + pixel};
  }
};

/// The smooth iteration count follows an escaped orbit until |z|² passes this bailout.
inline constexpr float smooth_bailout = 1e4F;

/// The typical `offset` at the default escape radius.
inline constexpr float mean_offset = -2;

WG_HOST_DEVICE inline float quick_log2(float value) {
#ifdef __CUDA_ARCH__
  float logarithm = 0;  // __log2f would first test for a subnormal
  asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(logarithm) : "f"(value));
  return logarithm;
#else
  return __builtin_log2f(value);
#endif
}

}  // namespace warpglass::fractal
