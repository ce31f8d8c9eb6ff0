#pragma once

#include "compute/core/frame.hpp"
#include "compute/core/launch.hpp"
#include "compute/core/pixel_sweep.hpp"
#include "compute/raytracer/integrators.hpp"
#include "compute/raytracer/random.hpp"
#include "compute/raytracer/tone_map.hpp"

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

  /// Of the mean luminance, were the samples independent.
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

  /// `x` and `y` are in pixels from the top left corner.
  WG_HOST_DEVICE Ray ray(float x, float y) const {
    const float scale = 1 / static_cast<float>(height);
    return {camera.position,
            camera.direction((2 * x - static_cast<float>(width)) * scale, 1 - 2 * y * scale)};
  }

  WG_HOST_DEVICE std::size_t index(int column, int row) const {
    return static_cast<std::size_t>(row) * width + column;
  }
};

/// Adds samples to a region. Returns the rays, the variance of the mean luminance, and that mean.
template <Integrator integrator>
struct TraceSamples {
  World world;
  Film film;
  Region region;
  int first_sample;
  int end_sample;
  bool jitter;
  std::uint32_t seed;

  WG_HOST_DEVICE Totals operator()(int x, int y) const {
    const int column = region.left + x;
    const int row = region.top + y;
    const std::size_t index = film.index(column, row);
    Pixel pixel = first_sample > 0 ? film.pixels[index] : Pixel{};
    double rays = 0;

    for (int sample = first_sample; sample < end_sample; ++sample) {
      Random random(seed, static_cast<std::uint32_t>(index), sample);
      const float right = jitter ? random.next() : 0.5F;
      const float down = jitter ? random.next() : 0.5F;
      const Ray ray = film.ray(static_cast<float>(column) + right, static_cast<float>(row) + down);

      Tracer tracer(world);
      Vec3 radiance;
      if constexpr (integrator == Integrator::whitted) {
        radiance = tracer.whitted(ray);
      } else {
        radiance = tracer.normals(ray);
      }
      rays += tracer.rays();

      pixel.add(radiance, sample);
    }
    film.pixels[index] = pixel;

    return {{rays, pixel.variance(end_sample), luminance(pixel.mean)}};
  }
};

struct DevelopFilm {
  Film film;
  float gain;
  bool is_light;  ///< Normals are data, and are shown as they are.
  PictureTarget target;
  ToneMap tone_map = ToneMap::none;

  WG_HOST_DEVICE void operator()(int x, int y) const {
    const Pixel pixel = film.pixels[film.index(x, y)];
    target.put(x, y, is_light ? encode_srgb(tone_mapped(gain * pixel.mean, tone_map)) : pack(pixel.mean));
  }
};

}  // namespace warpglass::raytracer
