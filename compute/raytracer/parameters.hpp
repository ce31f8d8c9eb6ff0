#pragma once

#include <vector>

#include "compute/core/parameter.hpp"

namespace warpglass::raytracer {

std::vector<Section> sections();

}  // namespace warpglass::raytracer
