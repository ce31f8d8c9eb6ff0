// Choosing a point of a light, and how likely a given one was.

struct LightSample {
  Vec3 direction;
  Real distance = endless;  ///< To just short of the light.
  Vec3 weight;              ///< Its radiance over `density`.
  Real density = 0;         ///< Per steradian. 0 for a light that scattering cannot find.
};

WG_HOST_DEVICE inline Real brightness(Vec3 emission) {
  return emission.x + emission.y + emission.z;
}

/// Veach's power heuristic: the share of a light that belongs to the first of two ways of finding it.
WG_HOST_DEVICE inline Real share_of(Real density, Real other_density) {
  return choose(density > 0, 1 / (1 + square(other_density / density)), 1);
}

/// Evenly over the directions whose cosine from an axis is over 1 − `cap`.
WG_HOST_DEVICE inline Vec3 in_cone(Vec3 axis, Real cap, Real u, Real v) {
  const Real drop = u * cap;
  return to_world(on_circle(sqrt(drop * (2 - drop)), v, 1 - drop), Tangents<Real>(axis), axis);
}

WG_HOST_DEVICE inline Real cone_density(Real cap) {
  return 1 / (2 * pi_f * cap);
}

/// What gives a sun's irradiance on a surface that faces it.
WG_HOST_DEVICE inline Vec3 sun_radiance(Vec3 irradiance, Real cap) {
  return irradiance / (pi_f * cap * (2 - cap));
}

WG_HOST_DEVICE inline LightSample sample_lamp(const LampTurn& lamp, Vec3 from, Bits number) {
  return either(
      lamp.cap > 0,
      [&] {
        const Real density = cone_density(lamp.cap);
        return LightSample{in_cone(lamp.place, lamp.cap, unit_float(lamp.rest), unit_float(number)), endless,
                           sun_radiance(lamp.power, lamp.cap) / density, density};
      },
      [&] {
        const Real distance = length(lamp.place - from);
        return choose(lamp.is_sun == 1, LightSample{lamp.place, endless, lamp.power},
                      {(lamp.place - from) / distance, distance, lamp.power / square(distance)});
      });
}

/// The cap that a sphere fills, or 0 from on or inside it, where scattering finds it as well as anything can.
WG_HOST_DEVICE inline Real cap_of_sphere(const Glow& sphere, const Segment& from) {
  const Vec3 offset = sphere.center - from.origin;
  const Real sine_squared = square(sphere.radius) / dot(offset, offset);
  return choose(sine_squared >= 1 || from.from == sphere.index, 0.0F,
                sine_squared / (1 + sqrt(greater(1 - sine_squared, 0.0F))));
}

WG_HOST_DEVICE inline Real sphere_density(const Lights& lights, const Glow& sphere, Real cap) {
  const Real power = 4 * pi_f * square(sphere.radius) * brightness(sphere.emission);
  return choose(cap > 0, lights.per_emitted_power * power * cone_density(cap), 0);
}

WG_HOST_DEVICE inline Real triangle_density(const Lights& lights, const Glow& triangle, Real distance,
                                            Real cosine) {
  return lights.per_emitted_power * brightness(triangle.emission) * square(distance) / greater(cosine, 1e-9F);
}

WG_HOST_DEVICE inline LightSample sample_sphere(const Lights& lights, const Glow& sphere, const Segment& from,
                                                Real u, Real v) {
  const Real cap = cap_of_sphere(sphere, from);
  const Real density = sphere_density(lights, sphere, cap);
  const Vec3 offset = sphere.center - from.origin;
  const Vec3 direction = in_cone(normalized(offset), cap, u, v);
  // The shadow ray stops at a slightly larger sphere, which rounding cannot put behind the real one.
  const Real shell = sphere.radius + 0x1p-20F * length(offset);
  const Real distance =
      choose(length(offset) > shell, lesser(meet_sphere(offset, shell, direction, false), length(offset)), 0);
  return choose(density > 0, LightSample{direction, distance, sphere.emission / density, density}, {});
}

WG_HOST_DEVICE inline LightSample sample_triangle(const Scenery& scenery, const DrawnEmitter& emitter,
                                                  Vec3 from, Real u, Real v, Mask active) {
  const Triangle triangle = triangles_at(scenery, emitter.owner, emitter.glow.index, active);
  const Facet facet(triangle);
  // Heitz's (2019) map from the square, which keeps evenly spread points so.
  const Real second = choose(v > u, 0.5F * u, u - 0.5F * v);
  const Real third = choose(v > u, v - 0.5F * u, 0.5F * v);
  const Vec3 weights{1 - second - third, second, third};
  const Vec3 offset = facet.point(weights) - from;
  const Real distance = length(offset);
  const Vec3 direction = offset / distance;
  const Real cosine = abs(dot(direction, facet.normal));
  const Real density = triangle_density(scenery.lights, emitter.glow, distance, cosine);

  const Mask is_seen = active && density > 0 && cosine > 1e-6F;
  const Vec3 emission = either(
      triangle.is_painted == 1 || scenery.has_cutouts,
      [&] {
        return each_lane<Vec3>(
            is_seen, [&](auto... which) { return emission_at(scenery, which...); }, emitter.owner,
            emitter.glow.index, weights, direction);
      },
      [&] { return emitter.glow.emission; });
  return choose(is_seen,
                LightSample{direction, distance - (2 * facet.margin + 0x1p-20F * distance) / cosine,
                            emission / density, density},
                {});
}

WG_HOST_DEVICE inline LightSample sample_emitter(const Scenery& scenery, const Segment& from,
                                                 Uniforms numbers, Mask active) {
  const Draw draw = draw_from(scenery.lights.emitter_lottery, numbers.first);
  const auto emitter =
      each_lane<DrawnEmitter>(active, [&](int number) { return emitter_at(scenery, number); }, draw.outcome);
  const Real v = unit_float(numbers.second);
  const Mask is_sphere = emitter.owner == raytracer::Contact::shape;
  return either(
      is_sphere, [&] { return sample_sphere(scenery.lights, emitter.glow, from, draw.rest, v); },
      [&] { return sample_triangle(scenery, emitter, from.origin, draw.rest, v, active && !is_sphere); });
}

WG_HOST_DEVICE inline LightSample sample_wide_light(const Scenery& scenery, const Segment& from,
                                                    Uniforms numbers, Mask active) {
  const Lights& lights = scenery.lights;
  Mask takes_sky = lights.sky.is_sampled();
  if (lights.sky.is_sampled() && lights.emitter_lottery.outcomes > 0) {
    takes_sky = (numbers.first >> 31) == 0;
    numbers.first = numbers.first << 1;
  }
  return either(
      takes_sky,
      [&] {
        const SkyLight light = sample_sky(lights.sky, numbers, active && takes_sky);
        const Real density = sky_chance(lights) * light.density;
        return choose(density > 0, LightSample{light.direction, endless, light.radiance / density, density},
                      {});
      },
      [&] { return sample_emitter(scenery, from, numbers, active && !takes_sky); });
}

/// How likely `sample_wide_light` was to choose a spot that a segment has met. Planes and fields are never
/// chosen.
WG_HOST_DEVICE inline Real density_of_emitter(const Scenery& scenery, const Segment& segment,
                                              const Contact& contact, const Spot& spot, Mask active) {
  const Mask is_triangle = contact.owner > -1;
  const auto glow = each_lane<Glow>(
      active && (is_triangle || contact.owner == raytracer::Contact::shape),
      [&](auto... which) { return glow_at(scenery, which...); }, contact.owner, contact.index);
  return either(
      is_triangle,
      [&] {
        return triangle_density(scenery.lights, glow, contact.distance, -dot(segment.direction, spot.face));
      },
      [&] { return sphere_density(scenery.lights, glow, cap_of_sphere(glow, segment)); });
}

/// What a ray that misses sees, less the share that light sampling has taken. `density` is the ray's own.
WG_HOST_DEVICE inline Vec3 light_from_afar(const Lights& lights, Vec3 direction, Real density, Mask active) {
  const SkyLight sky = sky_along(lights.sky, direction, active);
  Vec3 sum = share_of(density, sky_chance(lights) * sky.density) * sky.radiance;
  for (int i = 0; i < lights.discs; ++i) {
    const Lamp& sun = lights.lamps[i];
    const Vec3 aside = direction - sun.place;
    if (const Mask is_seen = active && 0.5F * dot(aside, aside) < sun.cap; any_lane(is_seen)) {
      sum += choose(is_seen, share_of(density, cone_density(sun.cap)) * sun_radiance(sun.power, sun.cap), {});
    }
  }
  return sum;
}
