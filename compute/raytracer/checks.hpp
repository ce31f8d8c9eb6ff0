#pragma once

#include "compute/core/scene.hpp"

namespace warpglass::raytracer {

/// Returns warnings. Throws InputError if values conflict.
std::vector<Problem> check(const Scene& scene);

}  // namespace warpglass::raytracer
