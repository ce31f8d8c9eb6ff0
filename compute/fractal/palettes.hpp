#pragma once

#include <string>
#include <vector>

#include "compute/core/color.hpp"

namespace warpglass::fractal {

std::vector<std::string> palette_names();

/// `palette_size` colours that end where they begin.
std::vector<Rgba> palette_colors(const std::string& name);

}  // namespace warpglass::fractal
