#pragma once

#include <vector>

#include "compute/core/parameter.hpp"

namespace warpglass::fdtd {

std::vector<Section> sections();

}  // namespace warpglass::fdtd
