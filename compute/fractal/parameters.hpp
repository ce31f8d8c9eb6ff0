#pragma once

#include <string>

#include "compute/core/scene.hpp"
#include "compute/fractal/kernels.hpp"

namespace warpglass::fractal {

struct Settings {
  Plane plane;
  Coloring coloring;
  std::string palette;
};

inline constexpr double largest_coordinate = 1e6;

std::vector<Section> sections();
Settings read_settings(const Scene& scene);
std::vector<Problem> check(const Scene& scene);

/// The least radius at which doubles still tell this plane's pixels apart.
double smallest_radius(const Plane& plane);

}  // namespace warpglass::fractal
