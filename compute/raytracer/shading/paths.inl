// Unidirectional path tracing (Kajiya, 1986) of L = Lₑ + ∫ f L cos θ dω, with next-event estimation and MIS
// (Veach, 1997). It advances one vertex at a time, so that a megakernel or a wavefront can drive it. Shadow
// rays are passed to `connect(slot, ray, light)`. A vertex uses each slot at most once.

struct Path {
  alignas(16) Vec3 weight{1, 1, 1};
  Real pdf = 0;  ///< The pdf of its last direction, or 0 if that was specular.
  /// The Russian roulette number. One serves the whole path, which keeps the survivors stratified.
  Real roulette = 0;
  Whole bounces = 0;  ///< The bounce count, which is the same in every lane.
  Whole sample = 0;   ///< Its sample's index in the batch.
  Whole waiting = 0;  ///< The number of Whitted branches that are still to be followed.
};

WG_HOST_DEVICE inline Path first_path(Whole sample, const Sampler& sampler) {
  return {.roulette = unit_float(sampler.take(Sampler::roulette).first), .sample = sample};
}

WG_HOST_DEVICE inline Ray camera_ray(const Film& film, Lens lens, bool jitter, Real column, Real row,
                                     const Sampler& sampler) {
  const Camera& camera = film.camera;
  const Uniforms inside = jitter ? sampler.take(Sampler::pixel) : Uniforms{1U << 31, 1U << 31};
  const float scale = 1 / static_cast<float>(film.height);
  const Real x = (2 * (column + unit_float(inside.first)) - static_cast<float>(film.width)) * scale;
  const Real y = 1 - 2 * (row + unit_float(inside.second)) * scale;
  const Vec3 ahead = camera.forward + camera.tan_half_fov * (x * camera.right + y * camera.up);
  if (lens.radius == 0) {
    return {camera.position, infinite_distance, normalized(ahead), no_shape};
  }
  const Uniforms on_lens = sampler.take(Sampler::lens);
  const Vec3 disc = on_circle(lens.radius * sqrt(unit_float(on_lens.first)), unit_float(on_lens.second), 0);
  const Vec3 offset = disc.x * camera.right + disc.y * camera.up;
  return {camera.position + offset, infinite_distance, normalized(lens.focus_distance * ahead - offset),
          no_shape};
}

/// Next-event estimation for one light sample. Inactive lanes pass zero light.
template <class Connect>
WG_HOST_DEVICE void connect_light(const SurfaceInteraction& interaction, const Shading& shading,
                                  const LightSample& light, Vec3 weight, int slot, const Connect& connect,
                                  Mask active) {
  const Vec3 local = shading.local(light.direction);
  const BsdfValue value = shading.bsdf().evaluate(local);
  const Vec3 arriving = power_heuristic(light.pdf, value.pdf) * (weight * value.share * light.weight);
  if (const Mask arrives = active && max_component(arriving) > 0; any_lane(arrives)) {
    Ray ray = interaction.leaving(light.direction, local.z < 0);
    // A transmitted shadow ray starts two offsets from where the light's distance was measured, so shorten
    // it.
    ray.limit =
        select(local.z < 0 && light.distance < infinite_distance, 0.999F * light.distance, light.distance);
    connect(slot, ray, select(arrives, arriving, {}));
  }
}

template <class Connect>
WG_HOST_DEVICE void connect_lights(const SceneData& scene_data, const Sampler& sampler, const Path& path,
                                   const SurfaceInteraction& interaction, const Shading& shading,
                                   const Connect& connect, Mask active) {
  const Lights& lights = scene_data.lights;
  const Ray from = interaction.leaving({}, false);
  const int bounces = uniform(path.bounces);
  const int slots = warpglass::min(lights.punctual_count, punctual_slots);
  const bool needs_numbers = lights.discs > 0 || lights.punctual_count > slots;
  const Uniforms numbers = needs_numbers ? sampler.take(Sampler::punctual_light, bounces) : Uniforms{};
  for (int slot = 0; slot < slots; ++slot) {
    const auto punctual_light = each_lane<SelectedLight>(
        active, [&](auto number) { return select_punctual_light(lights, slot, number); }, numbers.first);
    connect_light(interaction, shading, sample_punctual_light(punctual_light, from.origin, numbers.second),
                  path.weight, slot, connect, active);
  }
  if (has_wide_lights(lights)) {
    connect_light(interaction, shading,
                  sample_wide_light(scene_data, from, sampler.take(Sampler::light, bounces), active),
                  path.weight, slots, connect, active);
  }
}

/// Russian roulette, for a path whose throughput is under `worth`.
WG_HOST_DEVICE inline Mask survives_roulette(Path& path, Real worth) {
  const Real survival = min(max_component(path.weight) / worth, 1.0F);
  const Mask lives = survival >= 1 || path.roulette < survival;
  path.roulette = path.roulette / survival;
  path.weight = path.weight / survival;
  return lives;
}

/// Adds the light at a path's hit, and samples its next ray. Returns whether the path continues.
template <class Connect>
WG_HOST_DEVICE Mask extend_path(const SceneData& scene_data, const Sampler& sampler, Path& path, Ray& ray,
                                const Hit& hit, Vec3& radiance, const Connect& connect) {
  // Inside glass, the η² scaling lowers a path's throughput only until it comes out.
  constexpr float worth_following = 0.25F;
  constexpr float worth_following_in_glass = 0.02F;
  const Mask found = hit.found();
  if (any_lane(!found)) {
    radiance += select(
        !found, path.weight * environment_light(scene_data.lights, ray.direction, path.pdf, !found), {});
  }
  if (!any_lane(found)) {
    return false;
  }
  const SurfaceInteraction interaction = interaction_at(scene_data, ray, hit);
  if (const Mask is_emissive = found && max_component(interaction.material_values.emission) > 0;
      any_lane(is_emissive)) {
    const Real share = power_heuristic(path.pdf, emitter_pdf(scene_data, ray, hit, interaction, is_emissive));
    radiance += select(is_emissive, share * (path.weight * interaction.material_values.emission), {});
  }
  const int bounces = uniform(path.bounces);
  if (bounces == scene_data.max_bounces) {
    return false;
  }

  const Real layer = any_lane(interaction.material_values.transmission > 0)
                         ? unit_float(sampler.take(Sampler::layer, bounces).first)
                         : 1;
  const Shading shading(scene_data, interaction, -ray.direction, layer);
  if (const Mask has_non_specular = found && shading.bsdf().has_non_specular(); any_lane(has_non_specular)) {
    connect_lights(scene_data, sampler, path, interaction, shading, connect, has_non_specular);
  }
  const BsdfSample next = shading.bsdf().sample(sampler.take(Sampler::scatter, bounces));
  ray = interaction.leaving(shading.world(next.direction), next.direction.z < 0);
  path.weight = path.weight * next.weight;
  path.pdf = next.pdf;
  path.bounces = bounces + 1;
  return found &&
         survives_roulette(path, select(shading.bsdf().refracts, worth_following_in_glass, worth_following));
}
