// A padded Sobol sampler: the first two dimensions, shuffled and Owen-scrambled for each pixel and each
// decision along a path (Burley, 2020). A sample depends only on its seed, pixel and index.

/// Uniform numbers in 32-bit fixed point.
struct Uniforms {
  Bits first;
  Bits second;
};

/// Converts a fixed-point number to a float in [0, 1).
WG_HOST_DEVICE inline Real unit_float(Bits share) {
  return to_real(share >> 8) * 0x1p-24F;
}

/// Wellons' low-bias integer hash.
WG_HOST_DEVICE inline Bits mixed_bits(Bits value) {
  value = (value ^ value >> 16) * 0x21f0aaadU;
  value = (value ^ value >> 15) * 0x735a2d97U;
  return value ^ value >> 15;
}

WG_HOST_DEVICE inline Bits reversed_bits(Bits value) {
#ifdef __CUDA_ARCH__
  return __brev(value);
#else
  value = value >> 16 | value << 16;
  value = (value >> 8 & 0x00ff00ffU) | (value & 0x00ff00ffU) << 8;
  value = (value >> 4 & 0x0f0f0f0fU) | (value & 0x0f0f0f0fU) << 4;
  value = (value >> 2 & 0x33333333U) | (value & 0x33333333U) << 2;
  return (value >> 1 & 0x55555555U) | (value & 0x55555555U) << 1;
#endif
}

class Sampler {
 public:
  enum Decision : std::uint8_t { pixel, lens, roulette, scatter, light, punctual_light, layer, decisions };

  Sampler() = default;

  WG_HOST_DEVICE Sampler(Bits seed, Bits pixel_index, Bits sample)
      : key_(mixed_bits(pixel_index + mixed_bits(seed + 1))), reversed_sample_(reversed_bits(sample)) {}

  WG_HOST_DEVICE Uniforms take(Decision decision, int bounces = 0) const {
    // Beyond this depth, stratification no longer reduces the noise, so plain hashed numbers are used.
    constexpr int evenly_spread_bounces = 3;
    const Bits key = mixed_bits(key_ + 0x9e3779b9U * (decision + decisions * bounces));
    if (bounces >= evenly_spread_bounces) {
      const Bits first = mixed_bits(key ^ reversed_sample_);
      return {first, mixed_bits(first + key)};
    }
    const Bits index = reversed_bits(scrambled(reversed_sample_, key));
    return {reversed_bits(scrambled(index, key * 0x2c1b3c6dU + 1)),
            reversed_bits(scrambled(times_pascal_matrix(index), key * 0x297a2d39U + 2))};
  }

 private:
  /// A Laine–Karras (2011) permutation, in which each bit affects only higher bits. The constants are
  /// Vegdahl's.
  WG_HOST_DEVICE static Bits scrambled(Bits value, Bits key) {
    value = value ^ value * 0x3d20adeaU;
    value = (value + key) * (key >> 16 | 1);
    value = value ^ value * 0x05526c56U;
    return value ^ value * 0x53a22864U;
  }

  /// Sobol's second dimension, with its bits reversed.
  WG_HOST_DEVICE static Bits times_pascal_matrix(Bits index) {
    index = index ^ (index >> 1 & 0x55555555U);
    index = index ^ (index >> 2 & 0x33333333U);
    index = index ^ (index >> 4 & 0x0f0f0f0fU);
    index = index ^ (index >> 8 & 0x00ff00ffU);
    return index ^ index >> 16;
  }

  Bits key_ = 0;
  Bits reversed_sample_ = 0;
};

struct DiscreteSample {
  Whole outcome;
  /// The number, remapped within the chosen outcome's interval, so that it can be used again.
  Real rest;
  Real probability;
};

/// Samples a discrete distribution by inverting its CDF, which starts `skipped` entries after that of
/// `distribution`.
WG_HOST_DEVICE inline DiscreteSample sample_discrete(DiscreteDistribution distribution, Bits number,
                                                     Whole skipped = 0) {
  number = min(number, Bits{0xfffffffeU});
  const Bits guide =
      look_up(distribution.starts, skipped + distribution.outcomes + 1 +
                                       as_whole(number >> (32 - DiscreteDistribution::guide_bits)));
  Whole low = skipped + as_whole(guide & 0xffffU);
  for (Whole high = skipped + as_whole(guide >> 16); any_lane(low < high);) {
    const Whole middle = (low + high + 1) >> 1;
    const Mask is_below = number < look_up(distribution.starts, middle);
    low = select(is_below, low, middle);
    high = select(is_below, middle - 1, high);
  }
  const Bits start = look_up(distribution.starts, low);
  const Real share = large_to_real(look_up(distribution.starts, low + 1) - start);
  return {low - skipped, min((large_to_real(number - start) + 0.5F) / share, 1 - 0x1p-24F), share * 0x1p-32F};
}
