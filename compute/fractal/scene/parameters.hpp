#pragma once

#include <string>

#include "compute/core/simulation.hpp"
#include "compute/fractal/direct/kernels.hpp"
#include "compute/fractal/render/method.hpp"

namespace warpglass::fractal {

struct FractalSettings {
  Plane plane;  ///< The view, as far as doubles and z² + c can represent it.
  Coloring coloring;
  std::string palette;
  FractalView view;
  std::vector<Rgba> colors;
  int samples = 1;
  bool previews_julia = false;
};

inline constexpr double largest_coordinate = 1e6;
inline constexpr double highest_limit = 1e15;
inline constexpr double largest_escape_radius = 1e9;
inline constexpr Range color_densities{1e-4, 1e4};

/// At this radius a centre still has room for the digits that tell its pixels apart.
inline constexpr const char* deepest_radius = "1e-99000";

std::vector<Section> sections();
FractalView read_view(const Scene& scene);
FractalSettings read_settings(const Scene& scene);
std::vector<Diagnostic> check(const Scene& scene);

}  // namespace warpglass::fractal
