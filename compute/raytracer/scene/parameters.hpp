#pragma once

#include <vector>

#include "compute/core/scene/parameter.hpp"

namespace warpglass::raytracer {

std::vector<Section> sections();

}  // namespace warpglass::raytracer
