#pragma once

// The parts of the scene that is made around a file that is opened alone.

#include <filesystem>

#include "compute/core/scene/scene.hpp"

namespace warpglass::raytracer {

/// A scene whose one object comes from a file.
Scene scene_with_file(const std::filesystem::path& file, const char* shape);

/// A vector from a space with y up, in the model's own.
Vec3d turned_upright(Vec3d vector, bool z_is_up);

void add_studio_sky(Scene& scene, bool z_is_up, double strength);

/// The sky, a key light and a rim light.
void add_studio_lights(Scene& scene, bool z_is_up);

}  // namespace warpglass::raytracer
