#include "compute/fractal/color/palettes.hpp"

#include <algorithm>

#include "compute/fractal/color/shading.hpp"

namespace warpglass::fractal {
namespace {

struct Palette {
  std::string name;
  std::vector<Oklch> stops;
};

const std::vector<Palette>& palettes() {
  static const std::vector<Palette> all{
      {"harbor",
       {{0.16F, 0.06F, 265},
        {0.34F, 0.13F, 262},
        {0.66F, 0.13F, 235},
        {0.97F, 0.01F, 200},
        {0.82F, 0.16F, 80},
        {0.52F, 0.15F, 42}}},
      {"ember",
       {{0.13F, 0.03F, 300},
        {0.36F, 0.13F, 5},
        {0.63F, 0.19F, 38},
        {0.86F, 0.15F, 85},
        {0.98F, 0.03F, 100},
        {0.50F, 0.07F, 290}}},
      {"lagoon",
       {{0.15F, 0.03F, 230},
        {0.42F, 0.07F, 205},
        {0.74F, 0.13F, 175},
        {0.96F, 0.07F, 110},
        {0.70F, 0.15F, 25},
        {0.38F, 0.12F, 335}}},
      {"orchid",
       {{0.14F, 0.05F, 290},
        {0.42F, 0.18F, 300},
        {0.70F, 0.17F, 350},
        {0.95F, 0.04F, 70},
        {0.72F, 0.11F, 210},
        {0.36F, 0.10F, 255}}},
      {"silver", {{0.10F, 0, 0}, {0.98F, 0, 0}}},
  };
  return all;
}

}  // namespace

std::vector<std::string> palette_names() {
  std::vector<std::string> names;
  for (const Palette& palette : palettes()) {
    names.push_back(palette.name);
  }
  return names;
}

std::vector<Rgba> palette_colors(const std::string& name) {
  std::vector<Oklch> stops = std::find_if(palettes().begin(), palettes().end(), [&](const Palette& each) {
                               return each.name == name;
                             })->stops;
  stops.push_back(stops.front());
  return gradient(stops, palette_size);
}

}  // namespace warpglass::fractal
