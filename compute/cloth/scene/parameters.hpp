#pragma once

#include <vector>

#include "compute/core/scene/parameter.hpp"

namespace warpglass::cloth {

inline constexpr Range zoom_range{0.1, 50};
inline constexpr Range elevation_range{-89, 89};

std::vector<Section> sections();

}  // namespace warpglass::cloth
