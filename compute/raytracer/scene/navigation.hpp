#pragma once

#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/simulation.hpp"

namespace warpglass::raytracer {

/// Sets a point, rounded to the digits that can be seen from `distance` away, so that the form stays
/// readable.
void set_point(Scene& scene, const char* path, Vec3d point, double distance);

/// A drag orbits the point that the camera looks at, a secondary drag pans, and a zoom moves nearer.
bool navigate(Scene& scene, const Gesture& gesture);

/// A turntable: one turn of the camera around the point that it looks at.
void animate(Scene& scene, double phase);

/// Aims the camera at the objects, from far enough to see them all.
void fit_camera(Scene& scene);

}  // namespace warpglass::raytracer
