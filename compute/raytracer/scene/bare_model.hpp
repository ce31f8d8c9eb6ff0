#pragma once

#include "compute/core/scene/scene.hpp"

namespace warpglass::raytracer {

/// A scene that shows a model's file with its own camera and lights. Without those, it is seen from the front
/// and a little above, under studio lighting.
Scene scene_around_model(const std::string& path);

}  // namespace warpglass::raytracer
