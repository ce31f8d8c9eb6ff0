#pragma once

#include "compute/core/scene.hpp"

namespace warpglass::raytracer {

/// A scene that shows a model's file whole, from the front and a little above, in a studio's light.
Scene scene_around_model(const std::string& path);

}  // namespace warpglass::raytracer
