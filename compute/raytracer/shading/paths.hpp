#pragma once

#include "compute/raytracer/film/film.hpp"
#include "compute/raytracer/shading/lights.hpp"

namespace warpglass::raytracer {

/// A thin lens.
struct Lens {
  float radius = 0;
  float focus_distance = 1;
};

WG_HOST_DEVICE inline int shadow_ray_slots(const Lights& lights, Integrator integrator) {
  if (integrator != Integrator::path) {
    return integrator == Integrator::whitted ? lights.punctual_count : 0;
  }
  return min(lights.punctual_count, punctual_slots) + (has_wide_lights(lights) ? 1 : 0);
}

#include "compute/raytracer/shading/paths.inl"

}  // namespace warpglass::raytracer
