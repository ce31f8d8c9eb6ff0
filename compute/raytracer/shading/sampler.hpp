#pragma once

#include "compute/raytracer/shading/one_lane.hpp"

namespace warpglass::raytracer {

/// A discrete distribution, as a CDF in 32-bit fixed point. `starts` has one more entry than there are
/// outcomes.
struct DiscreteDistribution {
  const std::uint32_t* starts = nullptr;
  int outcomes = 0;

  WG_HOST_DEVICE float probability(int outcome) const {
    return static_cast<float>(starts[outcome + 1] - starts[outcome]) * 0x1p-32F;
  }
};

#include "compute/raytracer/shading/sampler.inl"

}  // namespace warpglass::raytracer
