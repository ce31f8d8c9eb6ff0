#pragma once

#include "compute/core/capabilities/design.hpp"

namespace warpglass::raytracer {

/// The shapes of a ray tracer's scene, and how the window edits them.
const Design& design();

/// The box around the objects that are neither planes nor hidden.
Bounds<double> bounds_of_objects(const Scene& scene);

}  // namespace warpglass::raytracer
