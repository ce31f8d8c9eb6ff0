#pragma once

#include <vector>

#include "compute/core/scene/scene.hpp"
#include "compute/fractal/math/complex.hpp"

namespace warpglass::fractal {

inline constexpr std::size_t largest_location_bytes = 16'000'000;

Scene scene_from(const std::string& path);

/// Sets the radius from a zoom. Kalles Fraktaler and Fraktaler 3 show a radius of 2 at a zoom of 1. Throws
/// InputError.
void set_zoom(Scene& scene, const std::string& zoom, const SourceLocation& place, const std::string& key);
std::string zoom_of(const Scene& scene);

/// Sets the view's rotation, mirroring and stretch. Angles are in degrees, of any size.
void set_orientation(Scene& scene, double rotation, bool mirror, double stretch, double stretch_angle,
                     const SourceLocation& place);

void set_law(Scene& scene, FormulaSpec law, const SourceLocation& place);

/// The scene's formula. Throws InputError for a Julia set, which neither program has.
FormulaSpec law_to_save(const Scene& scene, const char* program);

void note_unsupported(Scene& scene, const std::vector<std::string>& settings);

}  // namespace warpglass::fractal
