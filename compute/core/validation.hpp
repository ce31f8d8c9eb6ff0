#pragma once

#include <vector>

#include "compute/core/scene.hpp"

namespace warpglass {

/// Checks each value against its declaration, then the scene as a whole. Returns warnings.
/// Throws InputError with the first 20 wrong values, or with the first conflict between values.
std::vector<Problem> validate(const Scene& scene);

}  // namespace warpglass
