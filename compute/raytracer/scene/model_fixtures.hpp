#pragma once

// The cameras and lights that a scene's models bring with them. These throw InputError.

#include "compute/core/scene/scene.hpp"
#include "compute/raytracer/scene/light_data.hpp"

namespace warpglass::raytracer {

/// The scene's own punctual lights, and then its models', relative to `origin`.
std::vector<PunctualLight> read_punctual_lights(const Scene& scene, Vec3d origin);

/// Replaces `camera.from_model`, if it is given, with that camera's position, target, up and field of view.
void adopt_model_camera(Scene& scene);

}  // namespace warpglass::raytracer
