#pragma once

#include <string>
#include <vector>

#include "compute/core/graphics/color.hpp"

namespace warpglass::fractal {

std::vector<std::string> palette_names();

/// A cyclic palette of `palette_size` colours.
std::vector<Rgba> palette_colors(const std::string& name);

}  // namespace warpglass::fractal
