// BSDFs: Lambertian diffuse, and GGX microfacet reflection and transmission (Walter and others, 2007), with f
// = D G F / (4 cos θᵢ cos θₒ). Directions point away from the surface, whose normal is z. The light
// that this loses between facets is restored by scaling each lobe with its albedo (Turquin, 2019).

WG_HOST_DEVICE inline Real ggx_distribution(Vec3 facet, Real alpha) {
  return square(alpha) / (pi_f * square(square(facet.x) + square(facet.y) + square(alpha * facet.z)));
}

/// Samples GGX's distribution of visible normals, by the spherical caps of Dupuy and Benyoub (2023).
WG_HOST_DEVICE inline Vec3 sample_visible_normal(Vec3 view, Real alpha, Real u, Real v) {
  const Vec3 stretch{alpha, alpha, 1};
  const Vec3 stretched = normalized(stretch * view);
  const Real height = 1 - u * (1 + stretched.z);
  return normalized(stretch * (stretched + on_circle(sqrt(max(1 - square(height), 0.0F)), v, height)));
}

/// A material at one point, with its textures applied.
struct MaterialValues {
  Vec3 color;
  Real alpha = 0;
  Vec3 emission;
  Real metallic = 0;
  Whole kind = 0;
  Real ior = 1;
  Real transmission = 0;
  Whole glass_table = 0;  ///< The table of its albedo as rough glass, or `thin_sheet`.

  WG_HOST_DEVICE Mask is(Material::Kind other) const { return kind == static_cast<int>(other); }
};

/// How a layered material changes a BSDF. The defaults change nothing.
struct Finish {
  Vec3 specular_color{1, 1, 1};
  Real specular = 1;
  Real sheen_alpha = 0;  ///< If above 0, the diffuse lobe is sheen.
};

WG_HOST_DEVICE inline Real normal_reflectance(Real ior) {
  return square((ior - 1) / (ior + 1));
}

WG_HOST_DEVICE inline Albedos ggx_albedos_at(const Microfacets& microfacets, Real alpha, Real cosine,
                                             Mask active) {
  return lazy_select(
      alpha <= narrowest_alpha, [&] { return Albedos{1 - schlick_weight(cosine), schlick_weight(cosine)}; },
      [&] {
        return albedos_at(microfacets.albedos, ggx_table, alpha, cosine, active && alpha > narrowest_alpha);
      });
}

/// The BSDF times the light's cosine, and the pdf of sampling that direction, in solid angle.
struct BsdfValue {
  Vec3 share;
  Real pdf = 0;
};

struct BsdfSample {
  Vec3 direction;
  Vec3 weight;
  Real pdf = 0;  ///< 0 for a specular (delta) direction, which light sampling cannot find.
};

/// An opaque surface has a Lambertian lobe and a GGX lobe. A transmissive one is Walter and others' (2007)
/// rough glass.
struct Bsdf {
  Mask is_transmissive = false;
  Mask refracts = false;  ///< False for a thin sheet, which transmits without refraction.
  Vec3 view;
  Vec3 color;        ///< The Lambertian albedo, or the tint of transmitted light.
  Vec3 reflectance;  ///< The GGX lobe's reflectance at normal incidence, F₀.
  Vec3 grazing;      ///< Its reflectance at grazing incidence, F₉₀, by Schlick's approximation.
  Real glossy_probability = 0;
  Real alpha = 0;
  Real ratio = 1;  ///< The relative refractive index η: the viewer's side over the other side.
  Real sheen_alpha = 0;

  /// If above 0, a direction that a facet masks is drawn again, and this is 1 over the share that are not. A
  /// path may bounce hundreds of times in rough glass or metal, where any spread of weights would multiply.
  Real resampling = 0;

  WG_HOST_DEVICE static Bsdf of(const MaterialValues& material_values, const Finish& finish, Vec3 view,
                                Mask from_outside, const Microfacets& microfacets) {
    Bsdf bsdf{.view = view, .color = material_values.color};
    const Mask is_glass = material_values.is(Material::Kind::glass);
    if (const Mask is_glossy = !is_glass && !material_values.is(Material::Kind::diffuse);
        any_lane(is_glossy)) {
      bsdf = select(is_glossy, of_glossy(material_values, finish, view, microfacets, is_glossy), bsdf);
    }
    if (any_lane(is_glass)) {
      bsdf = select(is_glass, of_glass(material_values, view, from_outside, microfacets, is_glass), bsdf);
    }
    bsdf.sheen_alpha = finish.sheen_alpha;
    return bsdf;
  }

  WG_HOST_DEVICE Mask is_smooth() const { return alpha <= narrowest_alpha; }

  /// Whether it has a non-specular lobe, so that light sampling is useful.
  WG_HOST_DEVICE Mask has_non_specular() const {
    return !is_smooth() || (!is_transmissive && max_component(color) > 0);
  }

  WG_HOST_DEVICE BsdfValue evaluate(Vec3 light) const {
    return lazy_select(
        is_transmissive, [&] { return through_rough_glass(light); }, [&] { return off_opaque(light); });
  }

  WG_HOST_DEVICE BsdfSample sample(Uniforms numbers) const {
    return lazy_select(
        is_transmissive, [&] { return sample_glass(numbers); }, [&] { return sample_opaque(numbers); });
  }

  /// Radiance scales by η² on refraction.
  WG_HOST_DEVICE Vec3 transmittance() const { return select(refracts, square(ratio), 1) * color; }

 private:
  /// A dielectric, which is tinted on entry.
  WG_HOST_DEVICE static Bsdf of_glass(const MaterialValues& material_values, Vec3 view, Mask from_outside,
                                      const Microfacets& microfacets, Mask active) {
    const Mask is_thin = material_values.glass_table == thin_sheet;
    const Mask enters = from_outside || is_thin;
    const Real alpha = select(is_thin || abs(material_values.ior - 1) > 1e-3F, material_values.alpha, 0);
    Real resampling = 0;
    const Mask loses = active && alpha > narrowest_alpha && !microfacets.scatter_once;
    if (any_lane(loses)) {
      const Albedos albedos =
          albedos_at(microfacets.albedos, select(is_thin, Whole{ggx_table}, material_values.glass_table),
                     alpha, view.z, loses);
      resampling = select(
          loses,
          1 / select(is_thin, albedos.first + albedos.second, select(enters, albedos.first, albedos.second)),
          0);
    }
    return {.is_transmissive = true,
            .refracts = !is_thin,
            .view = view,
            .color = select(enters, material_values.color, {1, 1, 1}),
            .alpha = alpha,
            .ratio = select(enters, 1 / material_values.ior, material_values.ior),
            .resampling = resampling};
  }

  /// A metal, mixed with a diffuse base under a dielectric coat. The base gets what the coat does not
  /// reflect. A plain metal's reflectance is the same at all angles.
  WG_HOST_DEVICE static Bsdf of_glossy(const MaterialValues& material_values, const Finish& finish, Vec3 view,
                                       const Microfacets& microfacets, Mask active) {
    const Vec3 white{1, 1, 1};
    const Vec3 color = material_values.color;
    const Mask is_plain_metal = material_values.is(Material::Kind::metal);
    const Real metallic = select(is_plain_metal, 1.0F, material_values.metallic);
    const Albedos albedos = ggx_albedos_at(microfacets, material_values.alpha, view.z, active);

    // Each further bounce between a metal's facets tints the light again.
    const Real lost = microfacets.scatter_once ? 0 : 1 - albedos.first - albedos.second;
    const Vec3 metal{metallic / (1 - lost * color.x), metallic / (1 - lost * color.y),
                     metallic / (1 - lost * color.z)};
    const Vec3 coat = finish.specular *
                      component_min(normal_reflectance(material_values.ior) * finish.specular_color, white);
    const Real reflected = max_component(coat) * albedos.first + finish.specular * albedos.second;
    const Vec3 base = ((1 - metallic) * (1 - reflected)) * color;
    const Real glossy = (1 - metallic) * reflected + metallic * max(max_component(color), 0.1F);
    constexpr float min_probability = 0.15F;  // the specular lobe is brighter than its share of the albedo
    return {
        .view = view,
        .color = base,
        .reflectance = (1 - metallic) * coat + metal * color,
        .grazing = ((1 - metallic) * finish.specular) * white + metal * select(is_plain_metal, color, white),
        .glossy_probability =
            select(max_component(base) > 0,
                   select(glossy > 0,
                          clamped(glossy / (glossy + max_component(base)), min_probability, 1 - 0x1p-10F), 0),
                   1),
        .alpha = material_values.alpha,
        .resampling = select(metallic > 0 && lost > 1e-4F, 1 / (1 - lost), 0)};
  }

  WG_HOST_DEVICE static BsdfSample weighed(Vec3 light, const BsdfValue& value) {
    return select(value.pdf > 0, BsdfSample{light, value.share / value.pdf, value.pdf}, {light});
  }

  WG_HOST_DEVICE Vec3 fresnel(Real cosine) const { return mix(reflectance, grazing, schlick_weight(cosine)); }

  WG_HOST_DEVICE Real reflection_pdf(Vec3 facet) const {
    return ggx_distribution(facet, alpha) * smith_g1(view.z, alpha) / (4 * view.z);
  }

  struct Scattered {
    Vec3 direction;
    Real cosine = 0;  ///< Negative if it is on the wrong side of the surface.
  };

  /// Rejection sampling of `scatter`, if `resampling` asks for it. `u` stands for the first of `numbers`.
  template <class Scatter>
  WG_HOST_DEVICE Scattered unmasked_direction(Real u, Uniforms numbers, Mask draws,
                                              const Scatter& scatter) const {
    constexpr int max_draws = 32;
    Scattered scattered;
    for (int draw = 0; draw < max_draws; ++draw) {
      scattered = select(draws, scatter(u, numbers), scattered);
      if (draws = draws && resampling > 0; !any_lane(draws)) {
        break;
      }
      const Bits trial = mixed_bits(numbers.first + 0x9e3779b9U * (numbers.second | 1));
      if (draws = draws && unit_float(trial) >= smith_g1(max(scattered.cosine, 0.0F), alpha);
          !any_lane(draws)) {
        break;
      }
      numbers = {mixed_bits(trial + 1), mixed_bits(trial + 2)};
      u = unit_float(numbers.first);
    }
    return scattered;
  }

  WG_HOST_DEVICE BsdfValue off_opaque(Vec3 light) const {
    const Real cosine_pdf = light.z * (1 / pi_f);
    BsdfValue value{cosine_pdf * color, (1 - glossy_probability) * cosine_pdf};
    if (const Mask is_sheen = sheen_alpha > 0 && light.z > 0; any_lane(is_sheen)) {
      const auto factor = each_lane<Real>(
          is_sheen, [](auto... values) { return sheen_factor(values...); }, view, light, sheen_alpha);
      value.share = select(is_sheen, factor, 1) * value.share;
    }
    if (any_lane(!is_smooth() && light.z > 0)) {
      const Vec3 facet = normalized(view + light);
      const Real pdf = reflection_pdf(facet);
      const Real unmasked = pdf * smith_g1(light.z, alpha);
      value = select(is_smooth(), value,
                     {value.share + unmasked * fresnel(dot(view, facet)),
                      value.pdf + glossy_probability * select(resampling > 0, resampling * unmasked, pdf)});
    }
    return select(light.z > 0, value, {});
  }

  WG_HOST_DEVICE BsdfSample sample_opaque(Uniforms numbers) const {
    const Real u = unit_float(numbers.first);
    const Real v = unit_float(numbers.second);
    const Mask diffuses = u >= glossy_probability;
    const Vec3 light = lazy_select(
        diffuses,
        [&] {
          const Real area = min((u - glossy_probability) / (1 - glossy_probability), 1 - 0x1p-24F);
          return on_circle(sqrt(area), v, sqrt(1 - area));
        },
        [&] {
          return unmasked_direction(
                     u / glossy_probability, numbers, !diffuses,
                     [&](Real first, Uniforms all) {
                       const Vec3 reflected =
                           reflect(view, sample_visible_normal(view, alpha, first, unit_float(all.second)));
                       return Scattered{reflected, reflected.z};
                     })
              .direction;
        });
    return lazy_select(
        glossy_probability == 0 && sheen_alpha == 0,
        [&] { return BsdfSample{light, color, light.z * (1 / pi_f)}; },
        [&] {
          return select(!diffuses && is_smooth(),
                        BsdfSample{{-view.x, -view.y, view.z}, fresnel(view.z) / glossy_probability},
                        weighed(light, off_opaque(light)));
        });
  }

  WG_HOST_DEVICE BsdfValue through_rough_glass(Vec3 light) const {
    const Mask passes = light.z < 0;
    const Mask is_bent = passes && refracts;
    Vec3 facet =
        normalized(select(is_bent, ratio * view + light, view + Vec3{light.x, light.y, abs(light.z)}));
    facet = select(facet.z < 0, -facet, facet);
    const Real view_cosine = dot(view, facet);
    const Real light_cosine = dot(light, facet);
    const Real reflected = refract(view, facet, ratio).reflectance;
    const Real spreading =
        -4 * view_cosine * light_cosine / max(square(ratio * view_cosine + light_cosine), 1e-20F);
    const Real pdf =
        select(passes, 1 - reflected, reflected) * reflection_pdf(facet) * select(is_bent, spreading, 1);
    const Real share = pdf * smith_g1(abs(light.z), alpha) * select(resampling > 0, resampling, 1);
    return select(is_smooth() || view_cosine <= 0 || light.z == 0 || (is_bent && light_cosine >= 0),
                  BsdfValue{},
                  {share * select(passes, transmittance(), {1, 1, 1}), select(resampling > 0, share, pdf)});
  }

  /// Reflects or refracts at a visible facet.
  WG_HOST_DEVICE Scattered scatter_at_glass(Real u, Uniforms numbers) const {
    const Vec3 facet = lazy_select(
        is_smooth(), [] { return Vec3{0, 0, 1}; },
        [&] { return sample_visible_normal(view, alpha, u, unit_float(numbers.second)); });
    const Refraction refraction = refract(view, facet, ratio);
    const Mask passes = select(is_smooth(), u, unit_float(mixed_bits(numbers.first ^ numbers.second))) >=
                        refraction.reflectance;
    const Vec3 back = reflect(view, facet);
    const Vec3 light =
        select(passes, select(refracts, refraction.direction, {back.x, back.y, -back.z}), back);
    return {light, select(passes, -light.z, light.z)};
  }

  WG_HOST_DEVICE BsdfSample sample_glass(Uniforms numbers) const {
    const Scattered scattered =
        unmasked_direction(unit_float(numbers.first), numbers, is_transmissive,
                           [&](Real u, Uniforms all) { return scatter_at_glass(u, all); });
    const Vec3 light = scattered.direction;
    return lazy_select(
        is_smooth(), [&] { return BsdfSample{light, select(light.z < 0, transmittance(), {1, 1, 1})}; },
        [&] { return weighed(light, select(scattered.cosine > 0, through_rough_glass(light), {})); });
  }
};
