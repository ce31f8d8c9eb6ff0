#pragma once

// Directional albedos, tabulated by roughness and the view's cosine. They restore the energy that a
// microfacet model loses, and tell each layer of a material what the one above it leaves.

#include <vector>

#include "compute/raytracer/shading/one_lane.hpp"

namespace warpglass::raytracer {

inline constexpr int albedo_rows = 32;
inline constexpr int albedo_columns = 48;
inline constexpr int albedo_table_cells = albedo_rows * albedo_columns;

/// GGX reflection in split-sum form: the albedo is F₀ × `first` + F₉₀ × `second`.
inline constexpr int ggx_table = 0;

/// Sheen's albedo is `first`.
inline constexpr int sheen_table = 1;

/// Each refractive index has a table of rough glass: `first` from outside, and `second` from inside.
inline constexpr int first_glass_table = 2;

/// What stands for the table of glass that does not refract.
inline constexpr int thin_sheet = -1;

#include "compute/raytracer/shading/albedo_tables.inl"

using AlbedoTable = std::vector<AlbedoCell>;

// Each is computed once.
const AlbedoTable& ggx_albedos();
const AlbedoTable& sheen_albedos();
const AlbedoTable& glass_albedos(float ior);

/// A nearby index whose table will do, which bounds the number of tables.
float tabulated_ior(float ior);

}  // namespace warpglass::raytracer
