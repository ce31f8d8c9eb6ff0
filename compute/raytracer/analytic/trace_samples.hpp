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

  /// A pixel of normals costs about as much as a thread's part in the sums, so a thread takes several.
  static constexpr int rows_a_thread = integrator == Integrator::normals ? 4 : 1;

  WG_HOST_DEVICE Totals operator()(int x, int y) const {
    Totals totals;
    for (int row = rows_a_thread * y; row < min(rows_a_thread * (y + 1), region.height); ++row) {
      totals.add(trace_pixel(region.left + x, region.top + row));
    }
    return totals;
  }

  WG_HOST_DEVICE Totals trace_pixel(int column, int row) const {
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
