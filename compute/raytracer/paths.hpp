#pragma once

#include "compute/raytracer/kernels.hpp"
#include "compute/raytracer/lights.hpp"

namespace warpglass::raytracer {

/// A thin lens.
struct Lens {
  float radius = 0;
  float focus_distance = 1;
};

WG_HOST_DEVICE inline int connection_slots(const Lights& lights, Integrator integrator) {
  if (integrator != Integrator::path) {
    return integrator == Integrator::whitted ? lights.lamp_count : 0;
  }
  return lesser(lights.lamp_count, lamps_at_once) + (has_wide_lights(lights) ? 1 : 0);
}

#include "compute/raytracer/laws/paths.inl"

}  // namespace warpglass::raytracer
