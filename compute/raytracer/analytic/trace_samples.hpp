#pragma once

#include "compute/core/device/launch.hpp"
#include "compute/core/graphics/pixel_sweep.hpp"
#include "compute/raytracer/analytic/random.hpp"
#include "compute/raytracer/analytic/tracer.hpp"
#include "compute/raytracer/film/film.hpp"
#include "compute/raytracer/shading/integrator.hpp"

namespace warpglass::raytracer {

/// Adds samples to a region. Returns the rays, the variance of the mean luminance, and that mean.
template <Integrator integrator>
struct TraceSamples {
  AnalyticScene world;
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

      AnalyticTracer tracer(world);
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

}  // namespace warpglass::raytracer
