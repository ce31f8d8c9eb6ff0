#pragma once

// The spatial half of SVGF (Schied and others, 2017): a few à-trous passes of a 3×3 kernel. Its edge-stopping
// weights use the AOVs, and luminance differences that the variance does not explain. Here a Pixel's
// `deviations` hold the variance of its mean.

#include "compute/raytracer/film/film_kernels.hpp"

namespace warpglass::raytracer {

/// Prefilters the variance, since one pixel's estimate is itself noisy.
struct PoolVariance {
  Film film;
  int samples;
  Pixel* pooled;

  WG_HOST_DEVICE void operator()(int x, int y) const {
    constexpr int min_trusted_samples = 4;
    Vec3 sums;
    for (int i = 0; i < 9; ++i) {
      const Pixel near = film.pixels[film.index(clamped(x + i % 3 - 1, 0, film.width - 1),
                                                clamped(y + i / 3 - 1, 0, film.height - 1))];
      sums += Vec3{near.variance(samples), luminance(near.mean), square(luminance(near.mean))} / 9;
    }
    pooled[film.index(x, y)] = {film.pixels[film.index(x, y)].mean,
                                samples >= min_trusted_samples ? sums.x : max(sums.z - square(sums.y), 0.0F)};
  }
};

struct FilterPass {
  Film film;  ///< Its pixels are the input.
  const Aov* aovs;
  int stride;
  Pixel* filtered;

  WG_HOST_DEVICE void operator()(int x, int y) const {
    constexpr float deviations_allowed = 4;
    constexpr float albedo_allowed = 0.08F;
    const std::size_t index = film.index(x, y);
    const Aov own = aovs[index];
    const Pixel center = film.pixels[index];
    if (own.object < 0 || !(center.deviations > 0)) {
      filtered[index] = center;
      return;
    }
    // How much the depth of a flat surface, at this slant, changes over two strides.
    const float slant = max(
        std::abs(dot(own.normal, film.ray(static_cast<float>(x), static_cast<float>(y)).direction)), 0.05F);
    const float per_depth = slant * static_cast<float>(film.height) /
                            (4 * film.camera.tan_half_fov * static_cast<float>(stride) * own.depth);
    const float per_variance = 1 / (square(deviations_allowed) * center.deviations);

    Pixel sum = center;
    float weights = 1;
    for (int i = 0; i < 9; ++i) {
      const int column = x + (i % 3 - 1) * stride;
      const int row = y + (i / 3 - 1) * stride;
      if (i == 4 || column < 0 || column >= film.width || row < 0 || row >= film.height ||
          aovs[film.index(column, row)].object != own.object) {
        continue;
      }
      const Aov other = aovs[film.index(column, row)];
      const Pixel near = film.pixels[film.index(column, row)];
      const float unlikeness =
          square((other.depth - own.depth) * per_depth) +
          dot(other.albedo - own.albedo, other.albedo - own.albedo) / square(albedo_allowed) +
          square(luminance(near.mean - center.mean)) * per_variance;
      const float facing = square(square(square(square(max(dot(own.normal, other.normal), 0.0F)))));
      const float weight = (i % 2 == 0 ? 0.25F : 0.5F) * facing / square(1 + unlikeness);
      sum = {sum.mean + weight * near.mean, sum.deviations + square(weight) * near.deviations};
      weights += weight;
    }
    filtered[index] = {sum.mean / weights, sum.deviations / square(weights)};
  }
};

}  // namespace warpglass::raytracer
