#pragma once

#include <vector>

#include "compute/raytracer/shading/sampler.hpp"
#include "compute/raytracer/shading/scattering.hpp"

namespace warpglass::raytracer {

/// Below this α, GGX is too narrow for floats, and a surface is perfectly specular.
inline constexpr float narrowest_alpha = 1e-3F;

/// The directional albedo of a GGX coat, in split-sum form: F₀ × `by_reflectance` + `by_grazing`.
struct CoatAlbedo {
  /// The table is indexed by roughness, and then by the square root of the view's cosine.
  static constexpr int side = 32;

  float by_reflectance;
  float by_grazing;
};

const std::vector<CoatAlbedo>& coat_albedos();

WG_HOST_DEVICE inline float rough_coat_albedo(const CoatAlbedo* table, float reflectance, float roughness,
                                              float root_of_cosine) {
  constexpr int side = CoatAlbedo::side;
  const float across = clamped(root_of_cosine, 0.0F, 0.9999F) * (side - 1);
  const float down = clamped(roughness, 0.0F, 0.9999F) * (side - 1);
  const CoatAlbedo* corner = &table[static_cast<int>(down) * side + static_cast<int>(across)];
  const auto at = [&](int offset) {
    return reflectance * corner[offset].by_reflectance + corner[offset].by_grazing;
  };
  const auto row = [&](int offset) {
    return at(offset) + (across - truncated(across)) * (at(offset + 1) - at(offset));
  };
  return row(0) + (down - truncated(down)) * (row(side) - row(0));
}

#include "compute/raytracer/shading/bsdf.inl"

WG_HOST_DEVICE inline MaterialValues material_values_of(const Material& material) {
  return {material.color,
          material.alpha,
          material.emission,
          material.metallic,
          static_cast<int>(material.kind),
          material.ior,
          material.transmission,
          material.is_thin ? 1 : 0};
}

}  // namespace warpglass::raytracer
