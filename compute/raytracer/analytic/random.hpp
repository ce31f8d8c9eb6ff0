#pragma once

#include <cstdint>

#include "compute/core/math/host_device.hpp"

namespace warpglass::raytracer {

/// O'Neill's 32-bit PCG. Each sample of each pixel has a stream of its own, so a picture does not depend on
/// how its work was divided.
class Random {
 public:
  WG_HOST_DEVICE Random(std::uint32_t seed, std::uint32_t pixel, std::uint32_t sample)
      : state_(hash(sample + hash(pixel + hash(seed)))), increment_(hash(pixel ^ hash(sample)) | 1U) {}

  /// In [0, 1).
  WG_HOST_DEVICE float next() {
    state_ = state_ * multiplier + increment_;
    return static_cast<float>(permute(state_) >> 8) * 0x1p-24F;
  }

 private:
  static constexpr std::uint32_t multiplier = 747796405U;

  WG_HOST_DEVICE static std::uint32_t permute(std::uint32_t state) {
    const std::uint32_t word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737U;
    return (word >> 22) ^ word;
  }

  WG_HOST_DEVICE static std::uint32_t hash(std::uint32_t value) {
    return permute(value * multiplier + 2891336453U);
  }

  std::uint32_t state_;
  std::uint32_t increment_;
};

}  // namespace warpglass::raytracer
