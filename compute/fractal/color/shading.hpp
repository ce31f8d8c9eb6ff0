#pragma once

// Colours iteration counts. Distance estimates and slopes come from finite differences between neighbouring
// samples, so they serve every formula and need no extra iteration.

#include "compute/core/graphics/frame.hpp"
#include "compute/fractal/render/counts.hpp"
#include "compute/fractal/render/sampling.hpp"

namespace warpglass::fractal {

inline constexpr int palette_size = 1024;

/// What the palette cycles with: a function of the escape time, or the distance to the set.
enum class ColorScale : std::uint8_t { root, linear, logarithm, distance };

struct Coloring {
  bool smooth = true;
  float density = 1;
  float offset = 0;
  Rgba interior;
  ColorScale scale = ColorScale::root;
  float outline = 0;  ///< The distance in pixels within which the set darkens its surroundings.
  float relief = 0;
  Complex<float> light{-0.7F, 0.7F};  ///< The direction towards the light: right and up.
  float log_power = 0.693147F;        ///< The logarithm of the formula's power.

  WG_HOST_DEVICE bool needs_neighbours() const {
    return scale == ColorScale::distance || outline > 0 || relief > 0;
  }
};

/// The gradient of the smooth iteration count, for each pixel to the right and up.
struct Gradient {
  Complex<float> gradient;
  /// A slope from one-sided differences. Unlike the gradient's magnitude, it is large on a ridge too.
  float steepness = 0;
};

struct ColorPixels {
  Counts counts;
  std::int64_t max_iterations;
  Coloring coloring;
  const Rgba* palette;
  PictureTarget target;
  Sampling sampling;               ///< Its `layer` is the last one that is ready.
  const Rgba* backdrop = nullptr;  ///< Shown where a count is pending.
  float pixels_shown = 1;          ///< The side of one of these pixels, in pixels of the final picture.

  WG_HOST_DEVICE void operator()(int x, int y) const {
    const std::size_t pixel = static_cast<std::size_t>(y) * target.width + x;
    if (counts.count[pixel] == pending_count) {
      target.put(x, y, backdrop == nullptr ? coloring.interior : backdrop[pixel]);
      return;
    }
    if (sampling.layer == 0) {
      target.put(x, y, sample_color(x, y, 0));
      return;
    }
    // Squared sRGB values are close enough to linear light for averaging.
    Vec3 sum;
    for (int layer = 0; layer <= sampling.layer; ++layer) {
      const Vec3 color = unpack(sample_color(x, y, layer));
      sum = sum + color * color;
    }
    const Vec3 mean = sum / static_cast<float>(sampling.layer + 1);
    target.put(x, y, pack({std::sqrt(mean.x), std::sqrt(mean.y), std::sqrt(mean.z)}));
  }

  WG_HOST_DEVICE std::size_t index_of(int x, int y, int layer) const {
    return (static_cast<std::size_t>(layer) * target.height + y) * target.width + x;
  }

  WG_HOST_DEVICE Rgba sample_color(int x, int y, int layer) const {
    const std::size_t sample = index_of(x, y, layer);
    const std::int64_t count = counts.at(sample);
    if (count >= max_iterations) {
      return coloring.interior;
    }
    const float fraction = coloring.smooth ? counts.offset[sample] - mean_offset : 0;
    if (!coloring.needs_neighbours()) {
      return cycled(time_phase(count, fraction));
    }

    const Gradient slope = gradient_at(x, y, layer);
    const float distance = pixels_shown / max(coloring.log_power * slope.steepness, 1e-9F);
    const Rgba base =
        cycled(coloring.scale == ColorScale::distance ? 0.125F * coloring.density * quick_log2(1 + distance)
                                                      : time_phase(count, fraction));
    const float near = coloring.outline > 0 ? distance / coloring.outline : 1e3F;
    return pack(near / std::sqrt(1 + near * near) * lit(unpack(base), slope.gradient));
  }

  WG_HOST_DEVICE Rgba cycled(float phase) const {
    const float turned = phase + coloring.offset;
    return palette[static_cast<int>((turned - std::floor(turned)) * palette_size) & (palette_size - 1)];
  }

  /// The palette position of a count. The root and the logarithm widen the bands near the set, where counts
  /// climb fastest.
  template <class T>
  WG_HOST_DEVICE T phase_of(T time) const {
    if (coloring.scale == ColorScale::root) {
      return T{0.1F} * coloring.density * std::sqrt(time);
    }
    return coloring.density * (coloring.scale == ColorScale::linear ? time / 100 : std::log10(1 + time) / 2);
  }

  WG_HOST_DEVICE float time_phase(std::int64_t count, float fraction) const {
    constexpr std::int64_t max_count_in_float = 1 << 16;
    if (count < max_count_in_float) {
      return phase_of(max(static_cast<float>(static_cast<int>(count)) + fraction, 0.0F));
    }
    const double phase = phase_of(static_cast<double>(count) + fraction);
    return static_cast<float>(phase - std::floor(phase));
  }

  /// Slope shading, with the count as a height field whose slopes look alike at any picture size.
  WG_HOST_DEVICE Vec3 lit(Vec3 color, Complex<float> gradient) const {
    const int rows = sampling.rows_above + target.height + sampling.rows_below;
    const Complex<float> relief = gradient * (0.02F * static_cast<float>(rows));
    const float facing = -coloring.relief * dot(relief, coloring.light) / std::sqrt(1 + dot(relief, relief));
    return facing < 0 ? (1 + 0.85F * facing) * color : mix(color, Vec3{1, 1, 1}, 0.55F * facing);
  }

  /// The offset to a neighbouring sample, and the change of the count along it.
  struct Stride {
    Complex<float> way;
    float rise;
  };

  /// At the picture's edge, the neighbour on the other side is used.
  WG_HOST_DEVICE Stride stride_to(int x, int y, int layer, int right, int down) const {
    const auto inside = [&](int column, int row) {
      return column >= 0 && column < target.width && row >= 0 && row < target.height;
    };
    const int sign = inside(x + right, y + down) ? 1 : -1;
    const int column = x + sign * right;
    const int row = y + sign * down;
    Stride stride{{static_cast<float>(column - x), static_cast<float>(y - row)}, 0};
    if (!inside(column, row)) {
      return stride;
    }
    Sampling of_layer = sampling;
    of_layer.layer = layer;
    stride.way = stride.way + of_layer.jitter(column, row) - of_layer.jitter(x, y);

    constexpr float rise_to_the_set = 16;
    const std::size_t here = index_of(x, y, layer);
    const std::size_t there = index_of(column, row, layer);
    const std::int64_t count = counts.at(there);
    if (count >= max_iterations) {
      stride.rise = rise_to_the_set;
    } else if (count != pending_count) {
      stride.rise =
          static_cast<float>(count - counts.at(here)) + (counts.offset[there] - counts.offset[here]);
    }
    return stride;
  }

  WG_HOST_DEVICE Gradient gradient_at(int x, int y, int layer) const {
    const auto gradient_towards = [&](int side) {
      const Stride a = stride_to(x, y, layer, side, 0);
      const Stride b = stride_to(x, y, layer, 0, side);
      return Matrix<float>{a.way.re, a.way.im, b.way.re, b.way.im}.inverse() * Complex<float>{a.rise, b.rise};
    };
    const Complex<float> after = gradient_towards(1);
    const Complex<float> before = gradient_towards(-1);
    return {(after + before) * 0.5F, std::sqrt(0.5F * (dot(after, after) + dot(before, before)))};
  }
};

/// Resamples a picture for another view of the same location.
struct Resample {
  const Rgba* source;
  int source_width;
  int source_height;
  Matrix<float> to_source;  ///< Maps target pixels to source pixels, both right and up from the centre.
  Complex<float> shift;
  int taps;  ///< The taps along each side of a pixel.
  PictureTarget target;

  WG_HOST_DEVICE void operator()(int x, int y) const {
    Vec3 sum;
    const auto side = static_cast<float>(taps);
    for (int i = 0; i < taps; ++i) {
      for (int j = 0; j < taps; ++j) {
        const Complex<float> place{static_cast<float>(x) + (static_cast<float>(i) + 0.5F) / side -
                                       0.5F * static_cast<float>(target.width),
                                   0.5F * static_cast<float>(target.height) - static_cast<float>(y) -
                                       (static_cast<float>(j) + 0.5F) / side};
        sum = sum + color_at(to_source * place + shift);
      }
    }
    target.put(x, y, pack(sum / (side * side)));
  }

  WG_HOST_DEVICE Vec3 color_at(Complex<float> place) const {
    const auto width = static_cast<float>(source_width);
    const auto height = static_cast<float>(source_height);
    if (!(2 * std::abs(place.re) <= width + 1 && 2 * std::abs(place.im) <= height + 1)) {
      return {0.1F, 0.11F, 0.13F};
    }
    const float column = clamped(place.re + 0.5F * (width - 1), 0.0F, width - 1);
    const float row = clamped(0.5F * (height - 1) - place.im, 0.0F, height - 1);
    const auto left = static_cast<int>(column);
    const auto top = static_cast<int>(row);
    const auto along = [&](int y) {
      const Rgba* line = source + static_cast<std::size_t>(min(y, source_height - 1)) * source_width;
      return mix(unpack(line[left]), unpack(line[min(left + 1, source_width - 1)]),
                 column - static_cast<float>(left));
    };
    return mix(along(top), along(top + 1), row - static_cast<float>(top));
  }
};

struct MarkPending {
  std::int32_t* count;
  int width;

  WG_HOST_DEVICE void operator()(int x, int y) const {
    count[static_cast<std::size_t>(y) * width + x] = pending_count;
  }
};

}  // namespace warpglass::fractal
