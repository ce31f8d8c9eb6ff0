#pragma once

#include "compute/raytracer/one_lane.hpp"

namespace warpglass::raytracer {

/// Outcomes that take their shares of 2³² in order. `starts` has one more entry than there are outcomes.
struct Lottery {
  const std::uint32_t* starts = nullptr;
  int outcomes = 0;

  WG_HOST_DEVICE float chance(int outcome) const {
    return static_cast<float>(starts[outcome + 1] - starts[outcome]) * 0x1p-32F;
  }
};

#include "compute/raytracer/laws/sampler.inl"

}  // namespace warpglass::raytracer
