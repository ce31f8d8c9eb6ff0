#pragma once

#include "compute/raytracer/shading/albedo_tables.hpp"
#include "compute/raytracer/shading/sampler.hpp"
#include "compute/raytracer/shading/scattering.hpp"

namespace warpglass::raytracer {

/// Below this α, GGX is too narrow for floats, and a surface is perfectly specular.
inline constexpr float narrowest_alpha = 1e-3F;

/// Below this α, sheen is too narrow for cosine-weighted sampling to find.
inline constexpr float narrowest_sheen = 0.02F;

struct Microfacets {
  const AlbedoCell* albedos = nullptr;  ///< The tables, one after another.
  bool scatter_once = false;            ///< Whether light that meets a second facet is lost.
};

/// π times the "Charlie" BRDF of Estevez and Kulla (2017), with the visibility of Neubelt and Pettineo
/// (2013).
WG_HOST_DEVICE inline float sheen_factor(Vec3 view, Vec3 light, float alpha) {
  const float sine_squared = max(1 - square(normalized(view + light).z), 1e-8F);
  return (2 + 1 / alpha) * std::pow(sine_squared, 0.5F / alpha) / (8 * (light.z + view.z - light.z * view.z));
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
          material.is_thin ? thin_sheet : material.glass_table};
}

}  // namespace warpglass::raytracer
