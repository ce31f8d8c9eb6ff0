#pragma once

#include "compute/core/simulation.hpp"

namespace warpglass::raytracer {

/// A drag orbits the point that the camera looks at, a secondary drag pans, and a zoom moves nearer.
bool navigate(Scene& scene, const Gesture& gesture);

/// One turn around that point.
void animate(Scene& scene, double phase);

}  // namespace warpglass::raytracer
