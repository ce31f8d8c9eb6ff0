#pragma once

// One vertex of a path at a time, so that any order of work can drive it: a loop in one thread, or a
// wavefront. Shadow rays are handed to `connect(slot, segment, light)`. A vertex uses each slot once at most.

#include "compute/raytracer/lights.hpp"

namespace warpglass::raytracer {

struct alignas(16) Path {
  Vec3 weight{1, 1, 1};
  float density = 0;   ///< With which its last direction was chosen. 0 if nothing else could have chosen it.
  float roulette = 0;  ///< One number serves the whole path, so that its survivors are evenly spread.
  int bounces = 0;
  int sample = 0;   ///< Its place in its batch.
  int waiting = 0;  ///< Whitted's branches that are still to be followed.
};

WG_HOST_DEVICE inline int connection_slots(const Lights& lights, Integrator integrator) {
  if (integrator != Integrator::path) {
    return integrator == Integrator::whitted ? lights.lamp_count : 0;
  }
  return lesser(lights.lamp_count, lamps_at_once) + (has_wide_lights(lights) ? 1 : 0);
}

template <class Connect>
WG_HOST_DEVICE void connect_light(const Spot& spot, const Shading& shading, const LightSample& light,
                                  Vec3 weight, int slot, const Connect& connect) {
  const Vec3 local = shading.local(light.direction);
  const Bsdf::Value value = shading.bsdf().evaluate(local);
  const Vec3 arriving = share_of(light.density, value.density) * (weight * value.share * light.weight);
  if (largest(arriving) > 0) {
    Segment segment = spot.leaving(light.direction, local.z < 0);
    // Across the surface the ray starts two margins from where the light was measured.
    segment.limit = local.z < 0 && light.distance < endless ? 0.999F * light.distance : light.distance;
    connect(slot, segment, arriving);
  }
}

template <class Connect>
WG_HOST_DEVICE void connect_lights(const Scenery& scenery, const Sampler& sampler, const Path& path,
                                   const Spot& spot, const Shading& shading, const Connect& connect) {
  const Lights& lights = scenery.lights;
  const Segment from = spot.leaving({}, false);
  const int slots = lesser(lights.lamp_count, lamps_at_once);
  const bool needs_numbers = lights.discs > 0 || lights.lamp_count > slots;
  const Uniforms numbers = needs_numbers ? sampler.take(Sampler::lamp, path.bounces) : Uniforms{};
  for (int slot = 0; slot < slots; ++slot) {
    const int turns = divide_rounding_up(lights.lamp_count - slot, lamps_at_once);
    const std::uint64_t turn = std::uint64_t{numbers.first} * turns;
    const LightSample light = sample_lamp(lights.lamps[slot + lamps_at_once * static_cast<int>(turn >> 32)],
                                          from.origin, {static_cast<std::uint32_t>(turn), numbers.second});
    connect_light(spot, shading, light, static_cast<float>(turns) * path.weight, slot, connect);
  }
  if (has_wide_lights(lights)) {
    connect_light(spot, shading, sample_wide_light(scenery, from, sampler.take(Sampler::light, path.bounces)),
                  path.weight, slots, connect);
  }
}

/// Russian roulette, for a path that carries less than `worth` of its light.
WG_HOST_DEVICE inline bool survives(Path& path, float worth) {
  const float survival = largest(path.weight) / worth;
  if (survival >= 1) {
    return true;
  }
  if (!(path.roulette < survival)) {
    return false;
  }
  path.roulette /= survival;
  path.weight = path.weight / survival;
  return true;
}

/// Adds what a path finds at the end of its segment, and gives it the next one. Returns whether it goes on.
template <class Connect>
WG_HOST_DEVICE bool extend_path(const Scenery& scenery, const Sampler& sampler, Path& path, Segment& segment,
                                const Contact& contact, Vec3& radiance, const Connect& connect) {
  // Inside glass a path's weight is low only until it comes out.
  constexpr float worth_following = 0.25F;
  constexpr float worth_following_in_glass = 0.02F;
  if (!contact.found()) {
    radiance += path.weight * light_from_afar(scenery.lights, segment.direction, path.density);
    return false;
  }
  const Spot spot = spot_at(scenery, segment, contact);
  if (largest(spot.emission) > 0) {
    radiance += share_of(path.density, density_of_emitter(scenery, segment, contact, spot)) *
                (path.weight * spot.emission);
  }
  if (path.bounces == scenery.max_bounces) {
    return false;
  }

  const float layer =
      spot.material->transmission > 0 ? unit_float(sampler.take(Sampler::layer, path.bounces).first) : 1;
  const Shading shading(scenery, spot, -segment.direction, layer);
  if (shading.bsdf().spreads()) {
    connect_lights(scenery, sampler, path, spot, shading, connect);
  }
  const Bsdf::Sample next = shading.bsdf().sample(sampler.take(Sampler::scatter, path.bounces));
  segment = spot.leaving(shading.world(next.direction), next.direction.z < 0);
  path.weight = path.weight * next.weight;
  path.density = next.density;
  ++path.bounces;
  return survives(path,
                  shading.bsdf().kind == Bsdf::Kind::glass ? worth_following_in_glass : worth_following);
}

}  // namespace warpglass::raytracer
