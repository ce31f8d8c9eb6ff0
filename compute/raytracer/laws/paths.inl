// One vertex of a path at a time, so that any order of work can drive it: a loop in one thread, or a
// wavefront. Shadow rays are handed to `connect(slot, segment, light)`. A vertex uses each slot once at most.

struct Path {
  alignas(16) Vec3 weight{1, 1, 1};
  Real density = 0;   ///< With which its last direction was chosen. 0 if nothing else could have chosen it.
  Real roulette = 0;  ///< One number serves the whole path, so that its survivors are evenly spread.
  Whole bounces = 0;  ///< The same in every lane.
  Whole sample = 0;   ///< Its place in its batch.
  Whole waiting = 0;  ///< Whitted's branches that are still to be followed.
};

WG_HOST_DEVICE inline Path first_path(Whole sample, const Sampler& sampler) {
  return {.roulette = unit_float(sampler.take(Sampler::roulette).first), .sample = sample};
}

WG_HOST_DEVICE inline Segment camera_segment(const Film& film, Lens lens, bool jitter, Real column, Real row,
                                             const Sampler& sampler) {
  const Camera& camera = film.camera;
  const Uniforms inside = jitter ? sampler.take(Sampler::pixel) : Uniforms{1U << 31, 1U << 31};
  const float scale = 1 / static_cast<float>(film.height);
  const Real x = (2 * (column + unit_float(inside.first)) - static_cast<float>(film.width)) * scale;
  const Real y = 1 - 2 * (row + unit_float(inside.second)) * scale;
  const Vec3 ahead = camera.forward + camera.tan_half_fov * (x * camera.right + y * camera.up);
  if (lens.radius == 0) {
    return {camera.position, endless, normalized(ahead), no_shape};
  }
  const Uniforms on_lens = sampler.take(Sampler::lens);
  const Vec3 disc = on_circle(lens.radius * sqrt(unit_float(on_lens.first)), unit_float(on_lens.second), 0);
  const Vec3 offset = disc.x * camera.right + disc.y * camera.up;
  return {camera.position + offset, endless, normalized(lens.focus_distance * ahead - offset), no_shape};
}

/// Lanes that have nothing to connect hand over no light.
template <class Connect>
WG_HOST_DEVICE void connect_light(const Spot& spot, const Shading& shading, const LightSample& light,
                                  Vec3 weight, int slot, const Connect& connect, Mask active) {
  const Vec3 local = shading.local(light.direction);
  const Scattered value = shading.bsdf().evaluate(local);
  const Vec3 arriving = share_of(light.density, value.density) * (weight * value.share * light.weight);
  if (const Mask arrives = active && largest(arriving) > 0; any_lane(arrives)) {
    Segment segment = spot.leaving(light.direction, local.z < 0);
    // Across the surface the ray starts two margins from where the light was measured.
    segment.limit = choose(local.z < 0 && light.distance < endless, 0.999F * light.distance, light.distance);
    connect(slot, segment, choose(arrives, arriving, {}));
  }
}

template <class Connect>
WG_HOST_DEVICE void connect_lights(const Scenery& scenery, const Sampler& sampler, const Path& path,
                                   const Spot& spot, const Shading& shading, const Connect& connect,
                                   Mask active) {
  const Lights& lights = scenery.lights;
  const Segment from = spot.leaving({}, false);
  const int bounces = uniform(path.bounces);
  const int slots = warpglass::lesser(lights.lamp_count, lamps_at_once);
  const bool needs_numbers = lights.discs > 0 || lights.lamp_count > slots;
  const Uniforms numbers = needs_numbers ? sampler.take(Sampler::lamp, bounces) : Uniforms{};
  for (int slot = 0; slot < slots; ++slot) {
    const auto lamp = each_lane<LampTurn>(
        active, [&](auto number) { return draw_lamp(lights, slot, number); }, numbers.first);
    connect_light(spot, shading, sample_lamp(lamp, from.origin, numbers.second), path.weight, slot, connect,
                  active);
  }
  if (has_wide_lights(lights)) {
    connect_light(spot, shading,
                  sample_wide_light(scenery, from, sampler.take(Sampler::light, bounces), active),
                  path.weight, slots, connect, active);
  }
}

/// Russian roulette, for a path that carries less than `worth` of its light.
WG_HOST_DEVICE inline Mask survives(Path& path, Real worth) {
  const Real survival = lesser(largest(path.weight) / worth, 1.0F);
  const Mask lives = survival >= 1 || path.roulette < survival;
  path.roulette = path.roulette / survival;
  path.weight = path.weight / survival;
  return lives;
}

/// Adds what a path finds at the end of its segment, and gives it the next one. Returns whether it goes on.
template <class Connect>
WG_HOST_DEVICE Mask extend_path(const Scenery& scenery, const Sampler& sampler, Path& path, Segment& segment,
                                const Contact& contact, Vec3& radiance, const Connect& connect) {
  // Inside glass a path's weight is low only until it comes out.
  constexpr float worth_following = 0.25F;
  constexpr float worth_following_in_glass = 0.02F;
  const Mask found = contact.found();
  if (any_lane(!found)) {
    radiance += choose(
        !found, path.weight * light_from_afar(scenery.lights, segment.direction, path.density, !found), {});
  }
  if (!any_lane(found)) {
    return false;
  }
  const Spot spot = spot_at(scenery, segment, contact);
  if (const Mask glows = found && largest(spot.finish.emission) > 0; any_lane(glows)) {
    const Real share = share_of(path.density, density_of_emitter(scenery, segment, contact, spot, glows));
    radiance += choose(glows, share * (path.weight * spot.finish.emission), {});
  }
  const int bounces = uniform(path.bounces);
  if (bounces == scenery.max_bounces) {
    return false;
  }

  const Real layer =
      any_lane(spot.finish.transmission > 0) ? unit_float(sampler.take(Sampler::layer, bounces).first) : 1;
  const Shading shading(scenery, spot, -segment.direction, layer);
  if (const Mask spreads = found && shading.bsdf().spreads(); any_lane(spreads)) {
    connect_lights(scenery, sampler, path, spot, shading, connect, spreads);
  }
  const Scattering next = shading.bsdf().sample(sampler.take(Sampler::scatter, bounces));
  segment = spot.leaving(shading.world(next.direction), next.direction.z < 0);
  path.weight = path.weight * next.weight;
  path.density = next.density;
  path.bounces = bounces + 1;
  return found && survives(path, choose(shading.bsdf().bends, worth_following_in_glass, worth_following));
}
