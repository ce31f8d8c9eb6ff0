// Light sampling and its pdfs, for next-event estimation with multiple importance sampling (MIS).

struct LightSample {
  Vec3 direction;
  Real distance = infinite_distance;  ///< The distance to just short of the light.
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
WG_HOST_DEVICE inline Real cap_of_sphere(const EmitterData& sphere, const Ray& from) {
  const Vec3 offset = sphere.center - from.origin;
  const Real sine_squared = square(sphere.radius) / dot(offset, offset);
  return select(sine_squared >= 1 || from.from == sphere.index, 0.0F,
                sine_squared / (1 + sqrt(max(1 - sine_squared, 0.0F))));
}

WG_HOST_DEVICE inline Real sphere_pdf(const Lights& lights, const EmitterData& sphere, Real cap) {
  const Real power = 4 * pi_f * square(sphere.radius) * brightness(sphere.emission);
  return select(cap > 0, lights.per_emitted_power * power * cone_pdf(cap), 0);
}

WG_HOST_DEVICE inline Real triangle_pdf(const Lights& lights, const EmitterData& triangle, Real distance,
                                        Real cosine) {
  return lights.per_emitted_power * brightness(triangle.emission) * square(distance) / max(cosine, 1e-9F);
}

WG_HOST_DEVICE inline LightSample sample_sphere(const Lights& lights, const EmitterData& sphere,
                                                const Ray& from, Real u, Real v) {
  const Real cap = cap_of_sphere(sphere, from);
  const Real pdf = sphere_pdf(lights, sphere, cap);
  const Vec3 offset = sphere.center - from.origin;
  const Vec3 direction = in_cone(normalized(offset), cap, u, v);
  // The shadow ray stops at a slightly larger sphere, which rounding cannot put behind the real one.
  const Real shell = sphere.radius + 0x1p-20F * length(offset);
  const Real distance = select(length(offset) > shell,
                               min(intersect_sphere(offset, shell, direction, false), length(offset)), 0);
  return select(pdf > 0, LightSample{direction, distance, sphere.emission / pdf, pdf}, {});
}

WG_HOST_DEVICE inline LightSample sample_triangle(const SceneData& scene_data, const DrawnEmitter& emitter,
                                                  Vec3 from, Real u, Real v, Mask active) {
  const Triangle triangle = triangles_at(scene_data, emitter.owner, emitter.emitter_data.index, active);
  const WorldTriangle facet(triangle);
  // Heitz's (2019) low-distortion map from the square to the triangle, which preserves stratification.
  const Real second = select(v > u, 0.5F * u, u - 0.5F * v);
  const Real third = select(v > u, v - 0.5F * u, 0.5F * v);
  const Vec3 weights{1 - second - third, second, third};
  const Vec3 offset = facet.point(weights) - from;
  const Real distance = length(offset);
  const Vec3 direction = offset / distance;
  const Real cosine = abs(dot(direction, facet.normal));
  const Real pdf = triangle_pdf(scene_data.lights, emitter.emitter_data, distance, cosine);

  const Mask is_seen = active && pdf > 0 && cosine > 1e-6F;
  const Vec3 emission = lazy_select(
      triangle.is_painted == 1 || scene_data.has_cutouts,
      [&] {
        return each_lane<Vec3>(
            is_seen, [&](auto... which) { return emission_at(scene_data, which...); }, emitter.owner,
            emitter.emitter_data.index, weights, direction);
      },
      [&] { return emitter.emitter_data.emission; });
  return select(is_seen,
                LightSample{direction, distance - (2 * facet.margin + 0x1p-20F * distance) / cosine,
                            emission / pdf, pdf},
                {});
}

WG_HOST_DEVICE inline LightSample sample_emitter(const SceneData& scene_data, const Ray& from,
                                                 Uniforms numbers, Mask active) {
  const DiscreteSample draw = sample_discrete(scene_data.lights.emitter_distribution, numbers.first);
  const auto emitter = each_lane<DrawnEmitter>(
      active, [&](int number) { return emitter_at(scene_data, number); }, draw.outcome);
  const Real v = unit_float(numbers.second);
  const Mask is_sphere = emitter.owner == raytracer::Hit::shape;
  return lazy_select(
      is_sphere, [&] { return sample_sphere(scene_data.lights, emitter.emitter_data, from, draw.rest, v); },
      [&] { return sample_triangle(scene_data, emitter, from.origin, draw.rest, v, active && !is_sphere); });
}

WG_HOST_DEVICE inline LightSample sample_wide_light(const SceneData& scene_data, const Ray& from,
                                                    Uniforms numbers, Mask active) {
  const Lights& lights = scene_data.lights;
  Mask takes_sky = lights.sky.is_sampled();
  if (lights.sky.is_sampled() && lights.emitter_distribution.outcomes > 0) {
    takes_sky = (numbers.first >> 31) == 0;
    numbers.first = numbers.first << 1;
  }
  return lazy_select(
      takes_sky,
      [&] {
        const SkyLight light = sample_sky(lights.sky, numbers, active && takes_sky);
        const Real pdf = sky_probability(lights) * light.pdf;
        return select(pdf > 0, LightSample{light.direction, infinite_distance, light.radiance / pdf, pdf},
                      {});
      },
      [&] { return sample_emitter(scene_data, from, numbers, active && !takes_sky); });
}

/// The pdf with which `sample_wide_light` would choose a point that a ray has hit. Planes and distance fields
/// are never sampled.
WG_HOST_DEVICE inline Real emitter_pdf(const SceneData& scene_data, const Ray& ray, const Hit& hit,
                                       const SurfaceInteraction& interaction, Mask active) {
  const Mask is_triangle = hit.owner > -1;
  const auto emitter_data = each_lane<EmitterData>(
      active && (is_triangle || hit.owner == raytracer::Hit::shape),
      [&](auto... which) { return emitter_data_at(scene_data, which...); }, hit.owner, hit.index);
  return lazy_select(
      is_triangle,
      [&] {
        return triangle_pdf(scene_data.lights, emitter_data, hit.distance,
                            -dot(ray.direction, interaction.face));
      },
      [&] { return sphere_pdf(scene_data.lights, emitter_data, cap_of_sphere(emitter_data, ray)); });
}

/// The environment's radiance along an escaped ray, times its MIS weight. `pdf` is that of the ray's
/// direction.
WG_HOST_DEVICE inline Vec3 environment_light(const Lights& lights, Vec3 direction, Real pdf, Mask active) {
  const SkyLight sky = sky_along(lights.sky, direction, active);
  Vec3 sum = power_heuristic(pdf, sky_probability(lights) * sky.pdf) * sky.radiance;
  for (int i = 0; i < lights.discs; ++i) {
    const PunctualLight& sun = lights.punctual_lights[i];
    const Vec3 aside = direction - sun.place;
    if (const Mask is_seen = active && 0.5F * dot(aside, aside) < sun.cap; any_lane(is_seen)) {
      sum += select(is_seen, power_heuristic(pdf, cone_pdf(sun.cap)) * sun_radiance(sun.power, sun.cap), {});
    }
  }
  return sum;
}
