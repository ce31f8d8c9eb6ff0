#pragma once

#include "compute/core/scene/scene.hpp"

namespace warpglass::raytracer {

/// A scene that shows the middle of a shader's distance field, from a place outside its surface.
Scene scene_around_shader(const std::string& path);

}  // namespace warpglass::raytracer
