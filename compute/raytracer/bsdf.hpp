#pragma once

// How a point of a surface scatters light. Directions point away from it, and z is its normal.

#include <vector>

#include "compute/raytracer/sampler.hpp"
#include "compute/raytracer/scattering.hpp"

namespace warpglass::raytracer {

/// Below this GGX is too narrow for floats, and a surface is smooth.
inline constexpr float narrowest_alpha = 1e-3F;

WG_HOST_DEVICE inline float ggx_density(Vec3 facet, float alpha) {
  return square(alpha) / (pi_f * square(square(facet.x) + square(facet.y) + square(alpha * facet.z)));
}

/// In proportion to the visible facets, by the spherical caps of Dupuy and Benyoub (2023).
WG_HOST_DEVICE inline Vec3 visible_facet(Vec3 view, float alpha, float u, float v) {
  const Vec3 stretch{alpha, alpha, 1};
  const Vec3 stretched = normalized(stretch * view);
  const float height = 1 - u * (1 + stretched.z);
  return normalized(stretch *
                    (stretched + on_circle(std::sqrt(greater(1 - square(height), 0.0F)), v, height)));
}

WG_HOST_DEVICE inline float schlick_weight(float cosine) {
  return square(square(1 - cosine)) * (1 - cosine);
}

/// The share of light that a GGX coat reflects is F₀ × `by_reflectance` + `by_grazing`.
struct CoatAlbedo {
  static constexpr int side =
      32;  ///< The table goes by roughness, and then by the root of the view's cosine.

  float by_reflectance;
  float by_grazing;
};

const std::vector<CoatAlbedo>& coat_albedos();

WG_HOST_DEVICE inline float coat_albedo(const CoatAlbedo* table, float reflectance, float alpha,
                                        float cosine) {
  constexpr int side = CoatAlbedo::side;
  if (alpha <= narrowest_alpha) {
    return reflectance + (1 - reflectance) * schlick_weight(cosine);
  }
  const float across = clamped(std::sqrt(cosine), 0.0F, 0.9999F) * (side - 1);
  const float down = clamped(std::sqrt(alpha), 0.0F, 0.9999F) * (side - 1);
  const CoatAlbedo* corner = table + static_cast<int>(down) * side + static_cast<int>(across);
  const auto at = [&](int offset) {
    return reflectance * corner[offset].by_reflectance + corner[offset].by_grazing;
  };
  const auto row = [&](int offset) {
    return at(offset) + (across - std::floor(across)) * (at(offset + 1) - at(offset));
  };
  return row(0) + (down - std::floor(down)) * (row(side) - row(0));
}

struct Bsdf {
  enum class Kind : std::uint8_t {
    opaque,  ///< A Lambertian part and a GGX part.
    glass,   ///< Walter and others (2007).
    pane,    ///< Glass so thin that light goes on unbent.
  };

  /// The BSDF times the cosine at the light, and how likely `sample` is to go there, per steradian.
  struct Value {
    Vec3 share;
    float density = 0;
  };

  struct Sample {
    Vec3 direction;
    Vec3 weight;
    float density = 0;  ///< 0 for a mirror's direction, which light sampling cannot find.
  };

  Kind kind = Kind::opaque;
  Vec3 view;
  Vec3 color;                ///< The Lambertian albedo, or the tint of light that passes.
  Vec3 reflectance;          ///< Of the GGX part, head on.
  bool has_fresnel = false;  ///< Whether that rises to 1 at a grazing angle.
  float glossy_chance = 0;
  float alpha = 0;
  float ratio = 1;  ///< The viewer's refractive index over the other side's.

  /// `color` has its textures in it already. Glass is tinted on the way in.
  WG_HOST_DEVICE static Bsdf of(Material::Kind kind, const Material& material, Vec3 color, float metallic,
                                float alpha, Vec3 view, bool from_outside, const CoatAlbedo* coats) {
    if (kind == Material::Kind::diffuse) {
      return {.view = view, .color = color};
    }
    if (kind == Material::Kind::metal) {
      return {.view = view, .reflectance = color, .glossy_chance = 1, .alpha = alpha};
    }
    if (kind == Material::Kind::glass) {
      const bool enters = from_outside || material.is_thin;
      const bool bends = material.is_thin || std::abs(material.ior - 1) > 1e-3F;
      return {.kind = material.is_thin ? Kind::pane : Kind::glass,
              .view = view,
              .color = enters ? color : Vec3{1, 1, 1},
              .alpha = bends ? alpha : 0,
              .ratio = enters ? 1 / material.ior : material.ior};
    }
    // The base gets what the coat does not reflect, so that a white one neither gains light nor loses it.
    const float coat = square((material.ior - 1) / (material.ior + 1));
    const float reflected = coat_albedo(coats, coat, alpha, view.z);
    const Vec3 base = ((1 - metallic) * (1 - reflected)) * color;
    const float glossy = (1 - metallic) * reflected + metallic * greater(largest(color), 0.1F);
    constexpr float least_chance = 0.15F;  // highlights are brighter than their share of the albedo
    return {.view = view,
            .color = base,
            .reflectance = mix(Vec3{coat, coat, coat}, color, metallic),
            .has_fresnel = true,
            .glossy_chance = largest(base) > 0
                                 ? clamped(glossy / (glossy + largest(base)), least_chance, 1 - 0x1p-10F)
                                 : 1,
            .alpha = alpha};
  }

  WG_HOST_DEVICE bool is_smooth() const { return alpha <= narrowest_alpha; }

  /// Whether there is any point in sampling a light.
  WG_HOST_DEVICE bool spreads() const { return !is_smooth() || (kind == Kind::opaque && largest(color) > 0); }

  WG_HOST_DEVICE Value evaluate(Vec3 light) const {
    if (kind != Kind::opaque) {
      return is_smooth() ? Value{} : through_rough_glass(light);
    }
    if (light.z <= 0) {
      return {};
    }
    Value value{(light.z / pi_f) * color, (1 - glossy_chance) * light.z / pi_f};
    if (!is_smooth()) {
      const Vec3 facet = normalized(view + light);
      const float density = reflection_density(facet);
      value.share += (density * unmasked(light.z, alpha)) * fresnel(dot(view, facet));
      value.density += glossy_chance * density;
    }
    return value;
  }

  WG_HOST_DEVICE Sample sample(Uniforms numbers) const {
    const float u = unit_float(numbers.first);
    const float v = unit_float(numbers.second);
    if (kind != Kind::opaque) {
      return sample_glass(u, v, is_smooth() ? u : unit_float(mixed_bits(numbers.first ^ numbers.second)));
    }
    Vec3 light;
    if (u >= glossy_chance) {
      const float area = lesser((u - glossy_chance) / (1 - glossy_chance), 1 - 0x1p-24F);
      light = on_circle(std::sqrt(area), v, std::sqrt(1 - area));
      if (glossy_chance == 0) {
        return {light, color, light.z / pi_f};
      }
    } else if (is_smooth()) {
      return {{-view.x, -view.y, view.z}, fresnel(view.z) / glossy_chance};
    } else {
      light = reflect(view, visible_facet(view, alpha, u / glossy_chance, v));
    }
    return weighed(light, evaluate(light));
  }

 private:
  WG_HOST_DEVICE static Sample weighed(Vec3 light, Value value) {
    return value.density > 0 ? Sample{light, value.share / value.density, value.density} : Sample{light};
  }

  WG_HOST_DEVICE Vec3 fresnel(float cosine) const {
    return has_fresnel ? mix(reflectance, Vec3{1, 1, 1}, schlick_weight(cosine)) : reflectance;
  }

  WG_HOST_DEVICE float reflection_density(Vec3 facet) const {
    return ggx_density(facet, alpha) * unmasked(view.z, alpha) / (4 * view.z);
  }

  /// Radiance is concentrated as it enters the denser side.
  WG_HOST_DEVICE Vec3 transmittance() const { return kind == Kind::glass ? square(ratio) * color : color; }

  WG_HOST_DEVICE Value through_rough_glass(Vec3 light) const {
    const bool passes = light.z < 0;
    const bool bends = passes && kind == Kind::glass;
    Vec3 facet = normalized(bends ? ratio * view + light : view + Vec3{light.x, light.y, std::abs(light.z)});
    facet = facet.z < 0 ? -facet : facet;
    const float view_cosine = dot(view, facet);
    const float light_cosine = dot(light, facet);
    if (view_cosine <= 0 || light.z == 0 || (bends && light_cosine >= 0)) {
      return {};
    }
    const float reflected = refract(view, facet, ratio).reflectance;
    float density = (passes ? 1 - reflected : reflected) * reflection_density(facet);
    if (bends) {
      density *=
          -4 * view_cosine * light_cosine / greater(square(ratio * view_cosine + light_cosine), 1e-20F);
    }
    return {(density * unmasked(std::abs(light.z), alpha)) * (passes ? transmittance() : Vec3{1, 1, 1}),
            density};
  }

  WG_HOST_DEVICE Sample sample_glass(float u, float v, float choice) const {
    const Vec3 facet = is_smooth() ? Vec3{0, 0, 1} : visible_facet(view, alpha, u, v);
    const Refraction refraction = refract(view, facet, ratio);
    const bool passes = choice >= refraction.reflectance;
    Vec3 light = reflect(view, facet);
    if (passes) {
      light = kind == Kind::glass ? refraction.direction : Vec3{light.x, light.y, -light.z};
    }
    if (is_smooth()) {
      return {light, passes ? transmittance() : Vec3{1, 1, 1}};
    }
    return weighed(light, passes == (light.z < 0) ? through_rough_glass(light) : Value{});
  }
};

}  // namespace warpglass::raytracer
