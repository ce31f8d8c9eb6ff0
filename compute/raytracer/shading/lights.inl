// Light sampling and its pdfs, for next-event estimation with multiple importance sampling (MIS).

struct LightSample {
  Vec3 direction;
  Real distance = infinite_distance;  ///< The distance to just short of the light, or see `limit_a_proxy`.
  Vec3 weight;                        ///< The radiance over `pdf`.
  Real pdf = 0;                       ///< The pdf in solid angle, or 0 for a delta light.
};

WG_HOST_DEVICE inline Real brightness(Vec3 emission) {
  return emission.x + emission.y + emission.z;
}

/// Veach's power heuristic: the MIS weight of the first of two sampling strategies.
WG_HOST_DEVICE inline Real power_heuristic(Real pdf, Real other_pdf) {
  return select(pdf > 0, 1 / (1 + square(other_pdf / pdf)), 1);
}

/// Samples a cone uniformly: the directions whose cosine from an axis is over 1 − `cap`.
WG_HOST_DEVICE inline Vec3 in_cone(Vec3 axis, Real cap, Real u, Real v) {
  const Real drop = u * cap;
  return to_world(on_circle(sqrt(drop * (2 - drop)), v, 1 - drop), Tangents<Real>(axis), axis);
}

WG_HOST_DEVICE inline Real cone_pdf(Real cap) {
  return 1 / (2 * pi_f * cap);
}

/// The radiance of a sun's disc that gives this normal irradiance.
WG_HOST_DEVICE inline Vec3 sun_radiance(Vec3 irradiance, Real cap) {
  return irradiance / (pi_f * cap * (2 - cap));
}

WG_HOST_DEVICE inline LightSample sample_punctual_light(const SelectedLight& punctual_light, Vec3 from,
                                                        Bits number) {
  return lazy_select(
      punctual_light.cap > 0,
      [&] {
        const Real pdf = cone_pdf(punctual_light.cap);
        return LightSample{in_cone(punctual_light.place, punctual_light.cap, unit_float(punctual_light.rest),
                                   unit_float(number)),
                           infinite_distance, sun_radiance(punctual_light.power, punctual_light.cap) / pdf,
                           pdf};
      },
      [&] {
        const Real distance = length(punctual_light.place - from);
        return select(
            punctual_light.is_sun == 1,
            LightSample{punctual_light.place, infinite_distance, punctual_light.power},
            {(punctual_light.place - from) / distance, distance, punctual_light.power / square(distance)});
      });
}

/// 1 − cos θ of the cone that a sphere subtends. It is 0 from on or inside the sphere, which is then left to
/// BSDF sampling.
WG_HOST_DEVICE inline Real cap_of_sphere(const Emitter& sphere, const Ray& from) {
  const Vec3 offset = sphere.point - from.origin;
  const Real sine_squared = square(sphere.radius) / dot(offset, offset);
  return select(sine_squared >= 1 || (from.from == sphere.index && sphere.owner == raytracer::Hit::shape),
                0.0F, sine_squared / (1 + sqrt(max(1 - sine_squared, 0.0F))));
}

// `chance` is the probability of choosing an emitter.

WG_HOST_DEVICE inline Real sphere_pdf(Real chance, Real cap) {
  return select(cap > 0, chance * cone_pdf(cap), 0);
}

WG_HOST_DEVICE inline Real triangle_pdf(Real chance, Real area, Real distance, Real cosine) {
  return chance * square(distance) / max(area * cosine, 1e-36F);
}

WG_HOST_DEVICE inline LightSample sample_sphere(Real chance, const Emitter& sphere, const Ray& from, Real u,
                                                Real v) {
  const Real cap = cap_of_sphere(sphere, from);
  const Real pdf = sphere_pdf(chance, cap);
  const Vec3 offset = sphere.point - from.origin;
  const Vec3 direction = in_cone(normalized(offset), cap, u, v);
  // The shadow ray stops at a slightly larger sphere, which rounding cannot put behind the real one.
  const Real shell = sphere.radius + 0x1p-20F * length(offset);
  const Real distance = select(length(offset) > shell,
                               min(intersect_sphere(offset, shell, direction, false), length(offset)), 0);
  return select(pdf > 0,
                LightSample{direction,
                            select(sphere.owner == raytracer::Hit::field,
                                   limit_a_proxy * to_real(sphere.index + 1), distance),
                            sphere.emission / pdf, pdf},
                {});
}

WG_HOST_DEVICE inline LightSample sample_triangle(const SceneData& scene_data, Real chance,
                                                  const Emitter& triangle, Vec3 from, Real u, Real v,
                                                  Mask active) {
  // Heitz's (2019) low-distortion map from the square to the triangle, which preserves stratification.
  const Real second = select(v > u, 0.5F * u, u - 0.5F * v);
  const Real third = select(v > u, v - 0.5F * u, 0.5F * v);
  const Vec3 offset = (triangle.point + second * triangle.to_second + third * triangle.to_third) - from;
  const Real distance = length(offset);
  const Vec3 direction = offset / distance;
  const Real cosine = abs(dot(direction, triangle.normal));
  const Real pdf = triangle_pdf(chance, triangle.area, distance, cosine);

  const Mask is_seen = active && pdf > 0 && cosine > 1e-6F;
  Vec3 emission = triangle.emission;
  if (const Mask varies = is_seen && triangle.is_textured == 1; any_lane(varies)) {
    emission = select(varies,
                      each_lane<Vec3>(
                          varies, [&](auto... which) { return emission_at(scene_data, which...); },
                          triangle.owner, triangle.index, Vec3{1 - second - third, second, third}, direction),
                      emission);
  }
  return {direction, distance - (2 * triangle.margin + 0x1p-20F * distance) / cosine,
          select(is_seen, 1 / pdf, 0) * emission, pdf};
}

WG_HOST_DEVICE inline Emitter emitter_at(const Lights& lights, Whole leaf, Mask active) {
  return read_lanes<Emitter>(active, [&](int one) { return lights.emitters + one; }, leaf);
}

WG_HOST_DEVICE inline LightSample sample_emitter(const SceneData& scene_data, const Ray& from, Vec3 normal,
                                                 Uniforms numbers, Mask active) {
  const Lights& lights = scene_data.lights;
  const DiscreteSample draw =
      sample_light_tree(lights.emitter_tree, {from.origin, normal}, unit_float(numbers.first),
                        numbers.first ^ numbers.second, active);
  const Emitter emitter = emitter_at(lights, draw.outcome, active);
  const Real chance = lights.kind_probability() * draw.probability;
  const Real v = unit_float(numbers.second);
  const Mask is_sphere = emitter.owner < 0;
  return lazy_select(
      is_sphere, [&] { return sample_sphere(chance, emitter, from, draw.rest, v); },
      [&] {
        return sample_triangle(scene_data, chance, emitter, from.origin, draw.rest, v, active && !is_sphere);
      });
}

/// The pdf of cosine-weighted sampling of the lune in which a surface sees a plane, which lies `toward`.
WG_HOST_DEVICE inline Real plane_pdf(const Lights& lights, Vec3 normal, Vec3 toward, Vec3 direction) {
  constexpr float min_cosine = 1e-3F;  // the distance to the plane is inaccurate at a smaller one
  const float chance = lights.kind_probability() / static_cast<float>(lights.plane_count);
  const Real share = 0.5F * (1 + dot(normal, toward));
  return select(share > 1e-4F && dot(direction, toward) > min_cosine,
                chance * max(dot(normal, direction), 0.0F) / (pi_f * share), 0);
}

WG_HOST_DEVICE inline LightSample sample_plane(const SceneData& scene_data, const Ray& from, Vec3 normal,
                                               Uniforms numbers, Mask active) {
  const auto plane = each_lane<EmissivePlane>(
      active, [&](auto number) { return emissive_plane(scene_data, number); }, numbers.first);
  const Real height = dot(plane.point - from.origin, plane.normal);
  const Vec3 toward = copysign(1.0F, height) * plane.normal;
  const Real cosine = dot(normal, toward);
  const Vec3 aside = toward - cosine * normal;
  const Vec3 tangent = select(dot(aside, aside) > 1e-8F, normalized(aside), Tangents<Real>(normal).first);

  // Seen along the normal, the lune is a disc with one half squeezed to an ellipse.
  const Vec3 disc = on_circle(sqrt(unit_float(plane.rest)), unit_float(numbers.second), 0);
  const Real rim = sqrt(max(1 - square(disc.y), 0.0F));
  const Real along = rim + 0.5F * (1 + cosine) * (disc.x - rim);
  const Vec3 direction = normalized(along * tangent + disc.y * cross(normal, tangent) +
                                    sqrt(max(square(rim) - square(along), 0.0F)) * normal);
  const Real pdf = plane_pdf(scene_data.lights, normal, toward, direction);
  return select(
      active && pdf > 0 && !(from.from == plane.index),
      LightSample{direction, 0.999F * abs(height) / dot(direction, toward), plane.emission / pdf, pdf}, {});
}

/// Samples the sky, an emitter or a plane.
WG_HOST_DEVICE inline LightSample sample_wide_light(const SceneData& scene_data, const Ray& from, Vec3 normal,
                                                    Uniforms numbers, Mask active) {
  const Lights& lights = scene_data.lights;
  const Bits kinds = lights.wide_kinds();
  const Bits kind = (numbers.first >> 2) * kinds >> 30;
  numbers.first = (numbers.first >> 2 << 2) * kinds;
  const Mask takes_sky = kind == 0 && lights.sky.is_sampled();
  const Mask takes_plane = kind == kinds - 1 && lights.plane_count > 0;
  return lazy_select(
      takes_sky,
      [&] {
        const SkyLight light = sample_sky(lights.sky, numbers, active && takes_sky);
        const Real pdf = lights.kind_probability() * light.pdf;
        return select(pdf > 0, LightSample{light.direction, infinite_distance, light.radiance / pdf, pdf},
                      {});
      },
      [&] {
        return lazy_select(
            takes_plane,
            [&] { return sample_plane(scene_data, from, normal, numbers, active && takes_plane); },
            [&] {
              return lights.emitter_tree.leaves == 0 ? LightSample{}
                                                     : sample_emitter(scene_data, from, normal, numbers,
                                                                      active && !takes_sky && !takes_plane);
            });
      });
}

/// The pdf with which `sample_wide_light` would choose a point that a ray has hit.
WG_HOST_DEVICE inline Real emitter_pdf(const SceneData& scene_data, const Ray& ray, Vec3 normal,
                                       const Hit& hit, const SurfaceInteraction& interaction, Mask active) {
  const Lights& lights = scene_data.lights;
  const auto leaf = each_lane<Whole>(
      active, [&](auto... which) { return leaf_hit(scene_data, which...); }, hit.owner, hit.index,
      interaction.place);
  Real pdf = 0;
  if (lights.plane_count > 0) {
    pdf = select(hit.owner == raytracer::Hit::shape,
                 plane_pdf(lights, normal, -interaction.face, ray.direction), 0);
  }
  if (const Mask is_in_tree = active && leaf > -1; any_lane(is_in_tree)) {
    const Emitter emitter = emitter_at(lights, leaf, is_in_tree);
    const Real chance = lights.kind_probability() *
                        light_tree_probability(lights.emitter_tree, {ray.origin, normal}, leaf, is_in_tree);
    pdf = select(is_in_tree,
                 lazy_select(
                     emitter.owner > -1,
                     [&] {
                       return triangle_pdf(chance, emitter.area, hit.distance,
                                           -dot(ray.direction, interaction.face));
                     },
                     [&] { return sphere_pdf(chance, cap_of_sphere(emitter, ray)); }),
                 pdf);
  }
  return pdf;
}

/// The environment's radiance along an escaped ray, times its MIS weight. `pdf` is that of the ray's
/// direction.
WG_HOST_DEVICE inline Vec3 environment_light(const Lights& lights, Vec3 direction, Real pdf, Mask active) {
  const SkyLight sky = sky_along(lights.sky, direction, active);
  Vec3 sum = power_heuristic(pdf, lights.kind_probability() * sky.pdf) * sky.radiance;
  for (int i = 0; i < lights.discs; ++i) {
    const PunctualLight& sun = lights.punctual_lights[i];
    const Vec3 aside = direction - sun.place;
    if (const Mask is_seen = active && 0.5F * dot(aside, aside) < sun.cap; any_lane(is_seen)) {
      sum += select(is_seen, power_heuristic(pdf, cone_pdf(sun.cap)) * sun_radiance(sun.power, sun.cap), {});
    }
  }
  return sum;
}
