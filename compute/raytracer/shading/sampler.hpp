#pragma once

#include "compute/raytracer/shading/one_lane.hpp"

namespace warpglass::raytracer {

/// A discrete distribution of under 2¹⁶ outcomes. Its words are a CDF in 32-bit fixed point, with one more
/// entry than there are outcomes, and then a guide table (Chen and Asau, 1974). That has the first and the
/// last outcome in each of equal parts of the CDF's range, in the low and the high half of a word.
struct DiscreteDistribution {
  static constexpr int guide_bits = 9;

  const std::uint32_t* starts = nullptr;
  int outcomes = 0;

  WG_HOST_DEVICE int words() const { return outcomes + 1 + (1 << guide_bits); }

  WG_HOST_DEVICE float probability(int outcome) const {
    return static_cast<float>(starts[outcome + 1] - starts[outcome]) * 0x1p-32F;
  }
};

#include "compute/raytracer/shading/sampler.inl"

}  // namespace warpglass::raytracer
