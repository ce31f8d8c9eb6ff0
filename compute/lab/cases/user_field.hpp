#pragma once

#include "compute/core/scene/scene.hpp"
#include "compute/lab/measure/comparison.hpp"

namespace warpglass::lab {

/// If a scene has a distance field, draws the first one alone as a shader and as CUDA, and compares them.
void compare_user_field(const Scene& scene, Workbench& bench, Case& into);

}  // namespace warpglass::lab
