#pragma once

#include "compute/core/scene/scene.hpp"

namespace warpglass::raytracer {

/// A scene that frames a model's file, from the front and a little above, under studio lighting.
Scene scene_around_model(const std::string& path);

}  // namespace warpglass::raytracer
