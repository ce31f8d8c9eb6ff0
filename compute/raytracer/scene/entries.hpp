#pragma once

#include "compute/core/graphics/camera.hpp"
#include "compute/core/scene/scene.hpp"
#include "compute/raytracer/shading/environment.hpp"
#include "compute/raytracer/shading/scattering.hpp"

namespace warpglass::raytracer {

// These throw InputError if values conflict.
Camera read_camera(const Entry& entry);
Material read_material(const Entry& entry);
Environment read_gradient(const Entry& environment);

}  // namespace warpglass::raytracer
