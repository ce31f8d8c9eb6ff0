#pragma once

#include <vector>

#include "compute/core/scene.hpp"
#include "compute/fractal/complex.hpp"

namespace warpglass::fractal {

inline constexpr std::size_t largest_location_bytes = 16'000'000;

Scene scene_from(const std::string& path);

/// Both programs show a radius of 2 at a zoom of 1. Throws InputError.
void set_zoom(Scene& scene, const std::string& zoom, const Place& place, const std::string& key);
std::string zoom_of(const Scene& scene);

/// Takes angles of any size, in degrees.
void set_orientation(Scene& scene, double rotation, bool mirror, double stretch, double stretch_angle,
                     const Place& place);

void set_law(Scene& scene, Law law, const Place& place);

/// Throws InputError for a Julia set, which neither program has.
Law law_to_save(const Scene& scene, const char* program);

void note_unsupported(Scene& scene, const std::vector<std::string>& settings);

}  // namespace warpglass::fractal
