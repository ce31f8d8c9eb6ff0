#pragma once

#include "compute/fractal/math/complex.hpp"

namespace warpglass::fractal {

inline constexpr int max_samples = 256;

/// Selects a picture's samples: one layer (one sample of each pixel) in a band of its rows.
struct Sampling {
  int rows_above = 0;
  int rows_below = 0;
  int layer = 0;
  int layers = 1;

  /// A sample's offset from the pixel's centre, in pixels. Layer 0 has none. The others follow Roberts' R2
  /// sequence, jittered for each pixel within its stratum, which turns moiré into noise.
  WG_HOST_DEVICE Complex<float> jitter(int column, int row) const {
    if (layer == 0) {
      return {};
    }
    const auto step = static_cast<std::uint32_t>(layer);
    std::uint32_t hash = static_cast<std::uint32_t>(column) * 0x9e3779b1U +
                         static_cast<std::uint32_t>(row + rows_above) * 0x85ebca77U + step * 0xc2b2ae3dU;
    hash = (hash ^ (hash >> 16)) * 0x7feb352dU;
    hash = (hash ^ (hash >> 15)) * 0x846ca68bU;
    hash ^= hash >> 16;
    const auto centered = [](std::uint32_t share) {
      return static_cast<float>(static_cast<std::int32_t>(share)) * 0x1p-32F;
    };
    const float shake = 1 / std::sqrt(static_cast<float>(layers + 2));
    return {centered(step * 0xc13fa9a9U) + shake * centered(hash),
            centered(step * 0x91e10da5U) + shake * centered(hash << 16)};
  }

  /// A sample's position right of and above the whole picture's centre, in pixels, for a band of `width` by
  /// `rows`.
  template <class T>
  WG_HOST_DEVICE Complex<T> place(int column, int row, int width, int rows) const {
    const Complex<T> doubled{static_cast<T>(2 * column + 1 - width),
                             static_cast<T>(rows + rows_below - rows_above - 1 - 2 * row)};
    return doubled * T{0.5} + jitter(column, row).as<T>();
  }

  bool operator==(const Sampling&) const = default;
};

}  // namespace warpglass::fractal
