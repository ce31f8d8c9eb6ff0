#pragma once

#include "compute/core/graphics/pixel_sweep.hpp"
#include "compute/raytracer/film/film.hpp"
#include "compute/raytracer/shading/integrator.hpp"
#include "compute/raytracer/shading/whitted.hpp"

namespace warpglass::raytracer {

struct alignas(16) SampleResult {
  Vec3 radiance;
  float steps = 0;
};

/// The samples of a region's pixels, in a linear order. A pixel's samples are adjacent, and pixels go down
/// bands four rows high, so that a warp's camera rays are coherent.
struct Batch {
  static constexpr int band = 4;

  Film film;
  Lens lens;
  Region region;
  int first_sample = 0;
  int samples = 1;
  bool jitter = false;
  std::uint32_t seed = 0;
  Integrator integrator = Integrator::path;
  bool counts_steps = false;

  struct Pixel {
    int column;
    int row;
  };

  WG_HOST_DEVICE int size() const { return region.width * region.height * samples; }

  WG_HOST_DEVICE Pixel pixel(int place) const {
    const int top = place / (band * region.width) * band;
    const int rows = min(band, region.height - top);
    const int along = place - top * region.width;
    const int column = rows == band ? along / band : along / rows;
    return {region.left + column, region.top + top + along - column * rows};
  }

  WG_HOST_DEVICE Sampler sampler(int sample) const {
    const Pixel at = pixel(sample / samples);
    return {seed, static_cast<std::uint32_t>(film.index(at.column, at.row)),
            static_cast<std::uint32_t>(first_sample + sample % samples)};
  }

  WG_HOST_DEVICE Ray first_ray(int sample, const Sampler& numbers) const {
    const Pixel at = pixel(sample / samples);
    return camera_ray(film, lens, jitter, static_cast<float>(at.column), static_cast<float>(at.row), numbers);
  }

  /// Extends a path by one vertex, with `extend_path` or its equivalent for another integrator.
  template <Integrator which, bool layered, class Connect>
  WG_HOST_DEVICE static bool extend(const SceneData& scene_data, const Sampler& numbers, Path& path, Ray& ray,
                                    const Hit& hit, WaitingBranch* waiting, Vec3& radiance,
                                    const Connect& connect) {
    if constexpr (which == Integrator::path) {
      return extend_path<layered>(scene_data, numbers, path, ray, hit, radiance, connect);
    } else if constexpr (which == Integrator::whitted) {
      return extend_whitted(scene_data, path, ray, hit, waiting, radiance, connect);
    } else {
      radiance = color_of_normal(scene_data, ray, hit);
      return false;
    }
  }
};

/// Calls `body` with the integrator as a compile-time constant.
template <class Body>
auto with_integrator(Integrator integrator, const Body& body) {
  if (integrator == Integrator::path) {
    return body(std::integral_constant<Integrator, Integrator::path>{});
  }
  return integrator == Integrator::whitted ? body(std::integral_constant<Integrator, Integrator::whitted>{})
                                           : body(std::integral_constant<Integrator, Integrator::normals>{});
}

}  // namespace warpglass::raytracer
