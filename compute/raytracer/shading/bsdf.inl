// BSDFs: Lambertian diffuse, and GGX microfacet reflection and transmission (Walter and others, 2007), with f
// = D G F / (4 cos θᵢ cos θₒ). Directions point away from the surface, whose normal is z.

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
  Whole is_thin = 0;

  WG_HOST_DEVICE Mask is(Material::Kind other) const { return kind == static_cast<int>(other); }
};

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
  /// Whether the reflectance rises to 1 at grazing angles, by Schlick's approximation.
  Mask has_fresnel = false;
  Real glossy_probability = 0;
  Real alpha = 0;
  Real ratio = 1;  ///< The relative refractive index η: the viewer's side over the other side.

  WG_HOST_DEVICE static Bsdf of(const MaterialValues& material_values, Vec3 view, Mask from_outside,
                                const CoatAlbedo* coats) {
    Bsdf bsdf{.view = view, .color = material_values.color};
    if (const Mask is_metal = material_values.is(Material::Kind::metal); any_lane(is_metal)) {
      bsdf = select(is_metal,
                    Bsdf{.view = view,
                         .reflectance = material_values.color,
                         .glossy_probability = 1,
                         .alpha = material_values.alpha},
                    bsdf);
    }
    if (const Mask is_glass = material_values.is(Material::Kind::glass); any_lane(is_glass)) {
      bsdf = select(is_glass, of_glass(material_values, view, from_outside), bsdf);
    }
    if (const Mask is_coated = material_values.is(Material::Kind::pbr); any_lane(is_coated)) {
      bsdf = select(is_coated, of_coated(material_values, view, coats, is_coated), bsdf);
    }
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
    const Real u = unit_float(numbers.first);
    const Real v = unit_float(numbers.second);
    return lazy_select(
        is_transmissive,
        [&] {
          return sample_glass(u, v,
                              select(is_smooth(), u, unit_float(mixed_bits(numbers.first ^ numbers.second))));
        },
        [&] { return sample_opaque(u, v); });
  }

  /// Radiance scales by η² on refraction.
  WG_HOST_DEVICE Vec3 transmittance() const { return select(refracts, square(ratio), 1) * color; }

 private:
  /// A dielectric, which is tinted on entry.
  WG_HOST_DEVICE static Bsdf of_glass(const MaterialValues& material_values, Vec3 view, Mask from_outside) {
    const Mask is_thin = material_values.is_thin == 1;
    const Mask enters = from_outside || is_thin;
    return {.is_transmissive = true,
            .refracts = !is_thin,
            .view = view,
            .color = select(enters, material_values.color, {1, 1, 1}),
            .alpha = select(is_thin || abs(material_values.ior - 1) > 1e-3F, material_values.alpha, 0),
            .ratio = select(enters, 1 / material_values.ior, material_values.ior)};
  }

  /// A diffuse base under a GGX coat. The base gets what the coat does not reflect, so a white one conserves
  /// energy.
  WG_HOST_DEVICE static Bsdf of_coated(const MaterialValues& material_values, Vec3 view,
                                       const CoatAlbedo* coats, Mask active) {
    const Real coat = square((material_values.ior - 1) / (material_values.ior + 1));
    const Real reflected = lazy_select(
        material_values.alpha <= narrowest_alpha, [&] { return coat + (1 - coat) * schlick_weight(view.z); },
        [&] {
          return each_lane<Real>(
              active, [&](auto... values) { return rough_coat_albedo(coats, values...); }, coat,
              sqrt(material_values.alpha), sqrt(view.z));
        });
    const Vec3 base = ((1 - material_values.metallic) * (1 - reflected)) * material_values.color;
    const Real glossy = (1 - material_values.metallic) * reflected +
                        material_values.metallic * max(max_component(material_values.color), 0.1F);
    constexpr float min_probability = 0.15F;  // the specular lobe is brighter than its share of the albedo
    return {.view = view,
            .color = base,
            .reflectance = mix(Vec3{coat, coat, coat}, material_values.color, material_values.metallic),
            .has_fresnel = true,
            .glossy_probability =
                select(max_component(base) > 0,
                       clamped(glossy / (glossy + max_component(base)), min_probability, 1 - 0x1p-10F), 1),
            .alpha = material_values.alpha};
  }

  WG_HOST_DEVICE static BsdfSample weighed(Vec3 light, const BsdfValue& value) {
    return select(value.pdf > 0, BsdfSample{light, value.share / value.pdf, value.pdf}, {light});
  }

  WG_HOST_DEVICE Vec3 fresnel(Real cosine) const {
    return mix(reflectance, Vec3{1, 1, 1}, select(has_fresnel, schlick_weight(cosine), 0));
  }

  WG_HOST_DEVICE Real reflection_pdf(Vec3 facet) const {
    return ggx_distribution(facet, alpha) * smith_g1(view.z, alpha) / (4 * view.z);
  }

  WG_HOST_DEVICE BsdfValue off_opaque(Vec3 light) const {
    const Real cosine_pdf = light.z * (1 / pi_f);
    BsdfValue value{cosine_pdf * color, (1 - glossy_probability) * cosine_pdf};
    if (any_lane(!is_smooth() && light.z > 0)) {
      const Vec3 facet = normalized(view + light);
      const Real pdf = reflection_pdf(facet);
      value = select(is_smooth(), value,
                     {value.share + (pdf * smith_g1(light.z, alpha)) * fresnel(dot(view, facet)),
                      value.pdf + glossy_probability * pdf});
    }
    return select(light.z > 0, value, {});
  }

  WG_HOST_DEVICE BsdfSample sample_opaque(Real u, Real v) const {
    const Mask diffuses = u >= glossy_probability;
    const Vec3 light = lazy_select(
        diffuses,
        [&] {
          const Real area = min((u - glossy_probability) / (1 - glossy_probability), 1 - 0x1p-24F);
          return on_circle(sqrt(area), v, sqrt(1 - area));
        },
        [&] { return reflect(view, sample_visible_normal(view, alpha, u / glossy_probability, v)); });
    return lazy_select(
        glossy_probability == 0, [&] { return BsdfSample{light, color, light.z * (1 / pi_f)}; },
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
    return select(is_smooth() || view_cosine <= 0 || light.z == 0 || (is_bent && light_cosine >= 0),
                  BsdfValue{},
                  {(pdf * smith_g1(abs(light.z), alpha)) * select(passes, transmittance(), {1, 1, 1}), pdf});
  }

  WG_HOST_DEVICE BsdfSample sample_glass(Real u, Real v, Real choice) const {
    const Vec3 facet = lazy_select(
        is_smooth(), [] { return Vec3{0, 0, 1}; }, [&] { return sample_visible_normal(view, alpha, u, v); });
    const Refraction refraction = refract(view, facet, ratio);
    const Mask passes = choice >= refraction.reflectance;
    const Vec3 back = reflect(view, facet);
    const Vec3 light =
        select(passes, select(refracts, refraction.direction, {back.x, back.y, -back.z}), back);
    return lazy_select(
        is_smooth(), [&] { return BsdfSample{light, select(passes, transmittance(), {1, 1, 1})}; },
        [&] {
          return weighed(light,
                         select(select(passes, light.z < 0, light.z >= 0), through_rough_glass(light), {}));
        });
  }
};
