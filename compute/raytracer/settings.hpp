#pragma once

#include "compute/core/camera.hpp"
#include "compute/core/scene.hpp"
#include "compute/raytracer/integrators.hpp"

namespace warpglass::raytracer {

// These throw InputError if values conflict.
Camera read_camera(const Entry& entry);
Material read_material(const Entry& entry);
Environment read_gradient(const Entry& environment);

}  // namespace warpglass::raytracer
