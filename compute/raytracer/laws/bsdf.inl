// How a point of a surface scatters light. Directions point away from it, and z is its normal.

WG_HOST_DEVICE inline Real ggx_density(Vec3 facet, Real alpha) {
  return square(alpha) / (pi_f * square(square(facet.x) + square(facet.y) + square(alpha * facet.z)));
}

/// In proportion to the visible facets, by the spherical caps of Dupuy and Benyoub (2023).
WG_HOST_DEVICE inline Vec3 visible_facet(Vec3 view, Real alpha, Real u, Real v) {
  const Vec3 stretch{alpha, alpha, 1};
  const Vec3 stretched = normalized(stretch * view);
  const Real height = 1 - u * (1 + stretched.z);
  return normalized(stretch * (stretched + on_circle(sqrt(greater(1 - square(height), 0.0F)), v, height)));
}

/// A material at one point, with its textures applied.
struct Finish {
  Vec3 color;
  Real alpha = 0;
  Vec3 emission;
  Real metallic = 0;
  Whole kind = 0;
  Real ior = 1;
  Real transmission = 0;
  Whole is_thin = 0;

  WG_HOST_DEVICE Mask is(Material::Kind other) const { return kind == static_cast<int>(other); }
};

/// The BSDF times the cosine at the light, and how likely sampling is to go there, per steradian.
struct Scattered {
  Vec3 share;
  Real density = 0;
};

struct Scattering {
  Vec3 direction;
  Vec3 weight;
  Real density = 0;  ///< 0 for a mirror's direction, which light sampling cannot find.
};

/// If it is opaque, a Lambertian part and a GGX part. If it is clear, Walter and others' (2007) glass.
struct Bsdf {
  Mask is_clear = false;
  Mask bends = false;  ///< A clear pane is so thin that light goes on unbent.
  Vec3 view;
  Vec3 color;                ///< The Lambertian albedo, or the tint of light that passes.
  Vec3 reflectance;          ///< Of the GGX part, head on.
  Mask has_fresnel = false;  ///< Whether that rises to 1 at a grazing angle.
  Real glossy_chance = 0;
  Real alpha = 0;
  Real ratio = 1;  ///< The viewer's refractive index over the other side's.

  WG_HOST_DEVICE static Bsdf of(const Finish& finish, Vec3 view, Mask from_outside, const CoatAlbedo* coats) {
    Bsdf bsdf{.view = view, .color = finish.color};
    if (const Mask is_metal = finish.is(Material::Kind::metal); any_lane(is_metal)) {
      bsdf = choose(
          is_metal,
          Bsdf{.view = view, .reflectance = finish.color, .glossy_chance = 1, .alpha = finish.alpha}, bsdf);
    }
    if (const Mask is_glass = finish.is(Material::Kind::glass); any_lane(is_glass)) {
      bsdf = choose(is_glass, of_glass(finish, view, from_outside), bsdf);
    }
    if (const Mask is_coated = finish.is(Material::Kind::pbr); any_lane(is_coated)) {
      bsdf = choose(is_coated, of_coated(finish, view, coats, is_coated), bsdf);
    }
    return bsdf;
  }

  WG_HOST_DEVICE Mask is_smooth() const { return alpha <= narrowest_alpha; }

  /// Whether there is any point in sampling a light.
  WG_HOST_DEVICE Mask spreads() const { return !is_smooth() || (!is_clear && largest(color) > 0); }

  WG_HOST_DEVICE Scattered evaluate(Vec3 light) const {
    return either(is_clear, [&] { return through_rough_glass(light); }, [&] { return off_opaque(light); });
  }

  WG_HOST_DEVICE Scattering sample(Uniforms numbers) const {
    const Real u = unit_float(numbers.first);
    const Real v = unit_float(numbers.second);
    return either(
        is_clear,
        [&] {
          return sample_glass(u, v,
                              choose(is_smooth(), u, unit_float(mixed_bits(numbers.first ^ numbers.second))));
        },
        [&] { return sample_opaque(u, v); });
  }

  /// Radiance is concentrated as it enters the denser side.
  WG_HOST_DEVICE Vec3 transmittance() const { return choose(bends, square(ratio), 1) * color; }

 private:
  /// It is tinted on the way in.
  WG_HOST_DEVICE static Bsdf of_glass(const Finish& finish, Vec3 view, Mask from_outside) {
    const Mask is_thin = finish.is_thin == 1;
    const Mask enters = from_outside || is_thin;
    return {.is_clear = true,
            .bends = !is_thin,
            .view = view,
            .color = choose(enters, finish.color, {1, 1, 1}),
            .alpha = choose(is_thin || abs(finish.ior - 1) > 1e-3F, finish.alpha, 0),
            .ratio = choose(enters, 1 / finish.ior, finish.ior)};
  }

  /// The base gets what the coat does not reflect, so that a white one neither gains light nor loses it.
  WG_HOST_DEVICE static Bsdf of_coated(const Finish& finish, Vec3 view, const CoatAlbedo* coats,
                                       Mask active) {
    const Real coat = square((finish.ior - 1) / (finish.ior + 1));
    const Real reflected = either(
        finish.alpha <= narrowest_alpha, [&] { return coat + (1 - coat) * schlick_weight(view.z); },
        [&] {
          return each_lane<Real>(
              active, [&](auto... values) { return rough_coat_albedo(coats, values...); }, coat,
              sqrt(finish.alpha), sqrt(view.z));
        });
    const Vec3 base = ((1 - finish.metallic) * (1 - reflected)) * finish.color;
    const Real glossy =
        (1 - finish.metallic) * reflected + finish.metallic * greater(largest(finish.color), 0.1F);
    constexpr float least_chance = 0.15F;  // highlights are brighter than their share of the albedo
    return {.view = view,
            .color = base,
            .reflectance = mix(Vec3{coat, coat, coat}, finish.color, finish.metallic),
            .has_fresnel = true,
            .glossy_chance = choose(
                largest(base) > 0, clamped(glossy / (glossy + largest(base)), least_chance, 1 - 0x1p-10F), 1),
            .alpha = finish.alpha};
  }

  WG_HOST_DEVICE static Scattering weighed(Vec3 light, const Scattered& value) {
    return choose(value.density > 0, Scattering{light, value.share / value.density, value.density}, {light});
  }

  WG_HOST_DEVICE Vec3 fresnel(Real cosine) const {
    return mix(reflectance, Vec3{1, 1, 1}, choose(has_fresnel, schlick_weight(cosine), 0));
  }

  WG_HOST_DEVICE Real reflection_density(Vec3 facet) const {
    return ggx_density(facet, alpha) * unmasked(view.z, alpha) / (4 * view.z);
  }

  WG_HOST_DEVICE Scattered off_opaque(Vec3 light) const {
    const Real cosine_density = light.z * (1 / pi_f);
    Scattered value{cosine_density * color, (1 - glossy_chance) * cosine_density};
    if (any_lane(!is_smooth() && light.z > 0)) {
      const Vec3 facet = normalized(view + light);
      const Real density = reflection_density(facet);
      value = choose(is_smooth(), value,
                     {value.share + (density * unmasked(light.z, alpha)) * fresnel(dot(view, facet)),
                      value.density + glossy_chance * density});
    }
    return choose(light.z > 0, value, {});
  }

  WG_HOST_DEVICE Scattering sample_opaque(Real u, Real v) const {
    const Mask diffuses = u >= glossy_chance;
    const Vec3 light = either(
        diffuses,
        [&] {
          const Real area = lesser((u - glossy_chance) / (1 - glossy_chance), 1 - 0x1p-24F);
          return on_circle(sqrt(area), v, sqrt(1 - area));
        },
        [&] { return reflect(view, visible_facet(view, alpha, u / glossy_chance, v)); });
    return either(
        glossy_chance == 0, [&] { return Scattering{light, color, light.z * (1 / pi_f)}; },
        [&] {
          return choose(!diffuses && is_smooth(),
                        Scattering{{-view.x, -view.y, view.z}, fresnel(view.z) / glossy_chance},
                        weighed(light, off_opaque(light)));
        });
  }

  WG_HOST_DEVICE Scattered through_rough_glass(Vec3 light) const {
    const Mask passes = light.z < 0;
    const Mask is_bent = passes && bends;
    Vec3 facet =
        normalized(choose(is_bent, ratio * view + light, view + Vec3{light.x, light.y, abs(light.z)}));
    facet = choose(facet.z < 0, -facet, facet);
    const Real view_cosine = dot(view, facet);
    const Real light_cosine = dot(light, facet);
    const Real reflected = refract(view, facet, ratio).reflectance;
    const Real spreading =
        -4 * view_cosine * light_cosine / greater(square(ratio * view_cosine + light_cosine), 1e-20F);
    const Real density =
        choose(passes, 1 - reflected, reflected) * reflection_density(facet) * choose(is_bent, spreading, 1);
    return choose(
        is_smooth() || view_cosine <= 0 || light.z == 0 || (is_bent && light_cosine >= 0), Scattered{},
        {(density * unmasked(abs(light.z), alpha)) * choose(passes, transmittance(), {1, 1, 1}), density});
  }

  WG_HOST_DEVICE Scattering sample_glass(Real u, Real v, Real choice) const {
    const Vec3 facet =
        either(is_smooth(), [] { return Vec3{0, 0, 1}; }, [&] { return visible_facet(view, alpha, u, v); });
    const Refraction refraction = refract(view, facet, ratio);
    const Mask passes = choice >= refraction.reflectance;
    const Vec3 back = reflect(view, facet);
    const Vec3 light = choose(passes, choose(bends, refraction.direction, {back.x, back.y, -back.z}), back);
    return either(
        is_smooth(), [&] { return Scattering{light, choose(passes, transmittance(), {1, 1, 1})}; },
        [&] {
          return weighed(light,
                         choose(choose(passes, light.z < 0, light.z >= 0), through_rough_glass(light), {}));
        });
  }
};
