#pragma once

#include "compute/core/scene/scene.hpp"

namespace warpglass::raytracer {

/// Returns warnings. Throws InputError if values conflict.
std::vector<Diagnostic> check(const Scene& scene);

}  // namespace warpglass::raytracer
