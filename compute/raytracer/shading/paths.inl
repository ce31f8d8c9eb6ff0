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
  /// For Whitted's method, the number of branches that are still to be followed. Otherwise the `normal_code`
  /// of its last vertex, plus 2¹⁶ times the medium that it is in.
  Whole state = 0;
};

inline constexpr int normal_code_bits = 16;

/// A unit vector in two bytes, by the octahedral map. It is never 0.
WG_HOST_DEVICE inline Whole normal_code(Vec3 normal) {
  const Vec3 flat = normal / (abs(normal.x) + abs(normal.y) + abs(normal.z));
  const auto byte = [&](Real own, Real other) {
    return to_whole(128.5F + 127 * select(flat.z < 0, copysign(1 - abs(other), own), own));
  };
  return byte(flat.x, flat.y) + 256 * byte(flat.y, flat.x);
}

/// The zero vector for the code 0.
WG_HOST_DEVICE inline Vec3 normal_of_code(Whole code) {
  const Real x = to_real((code & 255) - 128) * (1.0F / 127);
  const Real y = to_real((code >> 8 & 255) - 128) * (1.0F / 127);
  const Real z = 1 - abs(x) - abs(y);
  const Real fold = min(z, 0.0F);
  return select((code & 255) == 0, Vec3{}, normalized(Vec3{x - copysign(fold, x), y - copysign(fold, y), z}));
}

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
  // A direction and its mirror image may both scatter into it.
  const Mask passes = shading.passes(light.direction);
  active = active && (!passes || shading.bsdf().is_transmissive);
  Vec3 local = shading.local(light.direction);
  Vec3 share;
  const auto add_image = [&] {
    if (const Mask counts = active && (local.z < 0) == passes; any_lane(counts)) {
      const BsdfValue value = shading.bsdf().evaluate(local);
      share += select(counts, power_heuristic(light.pdf, value.pdf) * value.share, {});
    }
  };
  add_image();
  local = shading.local(shading.mirrored(light.direction));
  add_image();

  const Vec3 arriving = weight * share * light.weight;
  if (const Mask arrives = active && max_component(arriving) > 0; any_lane(arrives)) {
    Ray ray = interaction.leaving(light.direction, passes);
    // A transmitted shadow ray starts two offsets from where the light's distance was measured, so shorten
    // it.
    ray.limit = select(passes && light.distance > 0 && light.distance < infinite_distance,
                       0.999F * light.distance, light.distance);
    connect(slot, ray, select(arrives, arriving, {}));
  }
}

WG_HOST_DEVICE inline LightSample sample_punctual_slot(const Lights& lights, int slot,
                                                       const Receiver& receiver, Uniforms numbers,
                                                       Mask active) {
  SelectedLight light;
  if (slot < lights.listed_slots) {
    light = each_lane<SelectedLight>(
        active, [&](auto... values) { return select_punctual_light(lights, slot, values...); },
        receiver.place, numbers.first);
  } else {
    const auto strata = static_cast<float>(lights.tree_slots);
    const Real u = (unit_float(numbers.first) + static_cast<float>(slot - lights.listed_slots)) / strata;
    const DiscreteSample draw =
        sample_light_tree(lights.point_tree, receiver, min(u, 1 - 0x1p-24F), numbers.second + slot, active);
    light = each_lane<SelectedLight>(
        active, [&](auto... values) { return point_light_at(lights, values...); }, draw.outcome,
        receiver.place, 1 / (strata * draw.probability));
  }
  return sample_punctual_light(light, receiver.place, numbers.second);
}

template <class Connect>
WG_HOST_DEVICE void connect_lights(const SceneData& scene_data, const Sampler& sampler, const Path& path,
                                   const SurfaceInteraction& interaction, const Shading& shading,
                                   const Connect& connect, Mask active) {
  const Lights& lights = scene_data.lights;
  const Ray from = interaction.leaving({}, false);
  const Vec3 normal = lights.need_normals() ? normal_of_code(path.state) : Vec3{};
  const int bounces = uniform(path.bounces);
  const int punctual = lights.listed_slots + lights.tree_slots;
  const bool needs_numbers = lights.discs > 0 || lights.punctual_count > lights.listed_slots;
  const Uniforms numbers = needs_numbers ? sampler.take(Sampler::punctual_light, bounces) : Uniforms{};
  for (int slot = 0; slot < punctual + warpglass::min(lights.wide_kinds(), 1); ++slot) {
    const LightSample light =
        slot < punctual
            ? sample_punctual_slot(lights, slot, {from.origin, normal}, numbers, active)
            : sample_wide_light(scene_data, from, normal, sampler.take(Sampler::light, bounces), active);
    connect_light(interaction, shading, light, path.weight, slot, connect, active);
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

/// Adds the light at a path's hit, and samples its next ray. Returns whether the path continues. Without
/// `layered`, the code for a scene that `has_layers` is left out.
template <bool layered, class Connect>
WG_HOST_DEVICE Mask extend_path(const SceneData& scene_data, const Sampler& sampler, Path& path, Ray& ray,
                                const Hit& hit, Vec3& radiance, const Connect& connect) {
  // The first gives the least error for the time taken. Inside glass, the η² scaling lowers a path's
  // throughput only until it comes out.
  constexpr float worth_following = 0.4F;
  constexpr float worth_following_in_glass = 0.02F;
  const Lights& lights = scene_data.lights;
  const bool has_layers = layered && scene_data.has_layers;
  const int bounces = uniform(path.bounces);
  const Mask found = hit.found();
  if (any_lane(!found)) {
    radiance += select(!found, path.weight * environment_light(lights, ray.direction, path.pdf, !found), {});
  }
  if (!any_lane(found)) {
    return false;
  }
  Whole medium = has_layers ? path.state >> normal_code_bits : 0;
  if (const Mask is_absorbed = found && medium > 0; any_lane(is_absorbed)) {
    const auto left = each_lane<Vec3>(
        is_absorbed, [&](auto... which) { return transmittance_of(scene_data, which...); }, medium,
        hit.distance);
    path.weight = select(is_absorbed, path.weight * left, path.weight);
  }

  SurfaceInteraction interaction = interaction_at(scene_data, ray, hit);
  if (const Mask is_emissive = found && max_component(interaction.material_values.emission) > 0;
      any_lane(is_emissive)) {
    const Real pdf = emitter_pdf(scene_data, ray, normal_of_code(path.state), hit, interaction,
                                 is_emissive && path.pdf > 0);
    radiance +=
        select(is_emissive,
               power_heuristic(path.pdf, pdf) * (path.weight * interaction.material_values.emission), {});
  }
  if (bounces == scene_data.max_bounces) {
    return false;
  }

  const bool needs_layer = has_layers || any_lane(interaction.material_values.transmission > 0);
  const Uniforms layer_numbers = needs_layer ? sampler.take(Sampler::layer, bounces) : Uniforms{};
  ChosenLayer layer;
  if (has_layers) {
    layer = each_lane<ChosenLayer>(
        found, [&](const auto&... values) { return choose_layer(scene_data, values...); }, hit,
        -ray.direction, interaction, unit_float(layer_numbers.second));
    interaction.material_values = layer.material_values;
    interaction.outward = layer.outward;
    path.weight = layer.weight * path.weight;
  }
  const Shading shading(scene_data.microfacets, interaction, layer.finish, -ray.direction,
                        unit_float(layer_numbers.first));
  path.state = lights.need_normals()
                   ? select(shading.bsdf().is_transmissive, Whole{0}, normal_code(interaction.face))
                   : 0;
  if (const Mask has_non_specular = found && shading.bsdf().has_non_specular(); any_lane(has_non_specular)) {
    connect_lights(scene_data, sampler, path, interaction, shading, connect, has_non_specular);
  }

  const BsdfSample next = shading.bsdf().sample(sampler.take(Sampler::scatter, bounces));
  const Mask passes = next.direction.z < 0;
  ray = interaction.leaving(shading.world(next.direction), passes);
  if (has_layers) {
    medium = select(passes && shading.bsdf().refracts, select(interaction.side > 0, layer.medium, 0), medium);
    path.state = path.state + medium * (1 << normal_code_bits);
  }
  path.weight = path.weight * next.weight;
  path.pdf = next.pdf;
  path.bounces = bounces + 1;
  return found &&
         survives_roulette(path, select(shading.bsdf().refracts, worth_following_in_glass, worth_following));
}
