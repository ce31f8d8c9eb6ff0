#pragma once

#include "compute/core/graphics/camera.hpp"
#include "compute/core/graphics/frame.hpp"
#include "compute/raytracer/film/tone_map.hpp"
#include "compute/raytracer/ray.hpp"

namespace warpglass::raytracer {

/// Welford's running mean, and the sum of the luminance's squared deviations from it.
struct alignas(16) Pixel {
  Vec3 mean;
  float deviations = 0;

  WG_HOST_DEVICE void add(Vec3 radiance, int samples_before) {
    const Vec3 surprise = radiance - mean;
    mean += surprise / static_cast<float>(samples_before + 1);
    deviations += luminance(surprise) * luminance(radiance - mean);
  }

  /// The variance of the mean luminance, if the samples were independent.
  WG_HOST_DEVICE float variance(int samples) const {
    const auto count = static_cast<float>(samples);
    return samples > 1 ? deviations / (count * (count - 1)) : 0;
  }
};

struct Film {
  Camera camera;
  int width = 0;
  int height = 0;
  Pixel* pixels = nullptr;

  /// The camera ray through a point, in pixels from the top left corner.
  WG_HOST_DEVICE Ray ray(float x, float y) const {
    const float scale = 1 / static_cast<float>(height);
    return {.origin = camera.position,
            .direction = camera.direction((2 * x - static_cast<float>(width)) * scale, 1 - 2 * y * scale)};
  }

  WG_HOST_DEVICE std::size_t index(int column, int row) const {
    return static_cast<std::size_t>(row) * width + column;
  }
};

struct ResolveFilm {
  Film film;
  float gain;
  bool is_light;  ///< False for normals, which are data and skip tone mapping.
  PictureTarget target;
  ToneMap tone_map = ToneMap::none;

  WG_HOST_DEVICE void operator()(int x, int y) const {
    const Pixel pixel = film.pixels[film.index(x, y)];
    target.put(x, y, is_light ? encode_srgb(tone_mapped(gain * pixel.mean, tone_map)) : pack(pixel.mean));
  }
};

}  // namespace warpglass::raytracer
