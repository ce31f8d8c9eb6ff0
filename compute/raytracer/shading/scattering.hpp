#pragma once

// In these functions `normal` faces the viewer, and `to_viewer` and `to_light` point away from the surface.

#include "compute/io/model/model.hpp"
#include "compute/raytracer/scene/shapes.hpp"

namespace warpglass::raytracer {

struct Material {
  enum class Kind : std::uint8_t { diffuse, metal, glass, pbr };

  Kind kind = Kind::diffuse;
  Vec3 color{0.8F, 0.8F, 0.8F};
  Vec3 emission;
  float alpha = 0;  ///< GGX's α, the square of the roughness.
  float ior = 1;
  float checker_size = 0;
  Vec3 checker_color;

  // glTF's metallic-roughness model.
  float metallic = 0;
  float transmission = 0;  ///< The transmissive fraction of the non-metallic part.
  bool is_thin = false;
  float opacity = 1;
  float opacity_cutoff = 0;
  float normal_scale = 1;

  // Indices of textures, or -1.
  int color_map = -1;
  int emission_map = -1;
  int metal_rough_map = -1;
  int normal_map = -1;
  int opacity_map = -1;

  bool has_vertex_alpha = false;
  int glass_table = 0;  ///< The table of its albedo as rough glass.
  bool has_layers = false;
  MaterialLayers layers;
  std::array<int, MaterialLayers::maps> layer_maps{-1, -1, -1, -1, -1, -1, -1, -1};

  WG_HOST_DEVICE bool has_maps() const {
    return (color_map & emission_map & metal_rough_map & normal_map) >= 0;
  }
  WG_HOST_DEVICE bool is_cutout() const { return opacity < 1 || opacity_map >= 0 || has_vertex_alpha; }

  /// False below an α at which GGX is too narrow for floats, where the metal is a mirror.
  WG_HOST_DEVICE bool is_rough_metal() const { return kind == Kind::metal && alpha > 1e-3F; }

  bool operator==(const Material&) const = default;
};

/// The checker pattern: squares on a plane, and a solid texture of cubes on a sphere.
WG_HOST_DEVICE inline Vec3 color_at(const Material& material, const Shape& shape, Vec3 place) {
  if (material.checker_size == 0) {
    return material.color;
  }
  Vec3 cell = (place - shape.point) / material.checker_size;
  if (!shape.is_sphere()) {
    const Tangents across(shape.plane_normal);
    cell = {dot(cell, across.first), dot(cell, across.second), 0};
  }
  const float half_sum = 0.5F * (std::floor(cell.x) + std::floor(cell.y) + std::floor(cell.z));
  return half_sum == std::floor(half_sum) ? material.color : material.checker_color;
}

#include "compute/raytracer/shading/optics.inl"

/// The BRDF times the light's cosine, for a white diffuse or rough metal surface.
WG_HOST_DEVICE inline float brdf_times_cosine(const Material& material, Vec3 normal, Vec3 to_viewer,
                                              Vec3 to_light) {
  const float light_cosine = dot(normal, to_light);
  const float view_cosine = dot(normal, to_viewer);
  if (light_cosine <= 0 || view_cosine <= 0) {
    return 0;
  }
  if (material.kind == Material::Kind::diffuse) {
    return light_cosine / pi_f;
  }
  const Vec3 halfway = normalized(to_viewer + to_light);
  const Vec3 tilt = cross(normal, halfway);
  const float facets = square(material.alpha) /
                       (pi_f * square(dot(tilt, tilt) + square(material.alpha * dot(normal, halfway))));
  return facets * smith_g1(light_cosine, material.alpha) * smith_g1(view_cosine, material.alpha) /
         (4 * view_cosine);
}

}  // namespace warpglass::raytracer
