#pragma once

#include "compute/raytracer/one_lane.hpp"

namespace warpglass::raytracer {

#include "compute/raytracer/laws/sampler.inl"

/// Outcomes that take their shares of 2³² in order. `starts` has one more entry than there are outcomes.
struct Lottery {
  const std::uint32_t* starts = nullptr;
  int outcomes = 0;

  struct Draw {
    int outcome;
    float rest;  ///< Where in that outcome's share the number fell, which is as good as a fresh one.
  };

  WG_HOST_DEVICE Draw draw(std::uint32_t number) const {
    number = lesser(number, 0xfffffffeU);
    int low = 0;
    for (int left = outcomes; left > 1; left -= left / 2) {
      low += starts[low + left / 2] <= number ? left / 2 : 0;
    }
    const float rest =
        (static_cast<float>(number - starts[low]) + 0.5F) / static_cast<float>(starts[low + 1] - starts[low]);
    return {low, lesser(rest, 1 - 0x1p-24F)};
  }

  WG_HOST_DEVICE float chance(int outcome) const {
    return static_cast<float>(starts[outcome + 1] - starts[outcome]) * 0x1p-32F;
  }
};

}  // namespace warpglass::raytracer
