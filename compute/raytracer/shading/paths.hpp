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
  return lights.listed_slots + lights.tree_slots + min(lights.wide_kinds(), 1);
}

#include "compute/raytracer/shading/paths.inl"

}  // namespace warpglass::raytracer
