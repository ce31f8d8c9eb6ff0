#pragma once

// Sobol's first two dimensions, shuffled and Owen-scrambled anew for each pixel and each decision along a
// path (Burley, 2020). A sample depends on its seed, pixel and number alone.

#include <cstdint>

#include "compute/core/host_device.hpp"

namespace warpglass::raytracer {

/// Shares of 2³².
struct Uniforms {
  std::uint32_t first;
  std::uint32_t second;
};

/// In [0, 1).
WG_HOST_DEVICE inline float unit_float(std::uint32_t share) {
  return static_cast<float>(static_cast<int>(share >> 8)) * 0x1p-24F;
}

/// Wellons' mixer of low bias.
WG_HOST_DEVICE inline std::uint32_t mixed_bits(std::uint32_t value) {
  value = (value ^ value >> 16) * 0x21f0aaadU;
  value = (value ^ value >> 15) * 0x735a2d97U;
  return value ^ value >> 15;
}

WG_HOST_DEVICE inline std::uint32_t reversed_bits(std::uint32_t value) {
#ifdef __CUDA_ARCH__
  return __brev(value);
#else
  value = __builtin_bswap32(value);
  value = (value >> 4 & 0x0f0f0f0fU) | (value & 0x0f0f0f0fU) << 4;
  value = (value >> 2 & 0x33333333U) | (value & 0x33333333U) << 2;
  return (value >> 1 & 0x55555555U) | (value & 0x55555555U) << 1;
#endif
}

class Sampler {
 public:
  enum Decision : std::uint8_t { pixel, lens, roulette, scatter, light, lamp, layer, decisions };

  Sampler() = default;

  WG_HOST_DEVICE Sampler(std::uint32_t seed, std::uint32_t pixel_index, std::uint32_t sample)
      : key_(mixed_bits(pixel_index + mixed_bits(seed + 1))), reversed_sample_(reversed_bits(sample)) {}

  WG_HOST_DEVICE Uniforms take(Decision decision, int bounces = 0) const {
    // Deeper than this, the decisions before have scattered the samples, and their evenness is of no use.
    constexpr int evenly_spread_bounces = 3;
    const std::uint32_t key = mixed_bits(key_ + 0x9e3779b9U * (decision + decisions * bounces));
    if (bounces >= evenly_spread_bounces) {
      const std::uint32_t first = mixed_bits(key ^ reversed_sample_);
      return {first, mixed_bits(first + key)};
    }
    const std::uint32_t index = reversed_bits(scrambled(reversed_sample_, key));
    return {reversed_bits(scrambled(index, key * 0x2c1b3c6dU + 1)),
            reversed_bits(scrambled(times_pascal_matrix(index), key * 0x297a2d39U + 2))};
  }

 private:
  /// Each bit changes only those above it, as Laine and Karras (2011) ask. The constants are Vegdahl's.
  WG_HOST_DEVICE static std::uint32_t scrambled(std::uint32_t value, std::uint32_t key) {
    value ^= value * 0x3d20adeaU;
    value = (value + key) * (key >> 16 | 1);
    value ^= value * 0x05526c56U;
    return value ^ value * 0x53a22864U;
  }

  /// Sobol's second dimension, with its bits reversed.
  WG_HOST_DEVICE static std::uint32_t times_pascal_matrix(std::uint32_t index) {
    index ^= index >> 1 & 0x55555555U;
    index ^= index >> 2 & 0x33333333U;
    index ^= index >> 4 & 0x0f0f0f0fU;
    index ^= index >> 8 & 0x00ff00ffU;
    return index ^ index >> 16;
  }

  std::uint32_t key_ = 0;
  std::uint32_t reversed_sample_ = 0;
};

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
