#pragma once

// What the laws of lights read from a scene, for one path.

#include "compute/raytracer/surface.hpp"

namespace warpglass::raytracer {

/// So many lamps are each sampled at every bounce. More take turns.
inline constexpr int lamps_at_once = 4;

/// The sky and the emitters share one sample evenly.
WG_HOST_DEVICE inline float sky_chance(const Lights& lights) {
  return lights.emitter_lottery.outcomes > 0 ? 0.5F : 1;
}

WG_HOST_DEVICE inline bool has_wide_lights(const Lights& lights) {
  return lights.sky.is_sampled() || lights.emitter_lottery.outcomes > 0;
}

WG_HOST_DEVICE inline LampTurn draw_lamp(const Lights& lights, int slot, std::uint32_t number) {
  const int turns = divide_rounding_up(lights.lamp_count - slot, lamps_at_once);
  const std::uint64_t turn = std::uint64_t{number} * turns;
  const Lamp& lamp = lights.lamps[slot + lamps_at_once * static_cast<int>(turn >> 32)];
  return {lamp.place, lamp.cap, static_cast<float>(turns) * lamp.power, lamp.is_sun ? 1 : 0,
          static_cast<std::uint32_t>(turn)};
}

/// Of a triangle or a shape.
WG_HOST_DEVICE inline Glow glow_at(const Scenery& scenery, int owner, int index) {
  if (owner >= 0) {
    return {.emission = scenery.materials[scenery.instances[owner].material].emission, .index = index};
  }
  const Shape shape = scenery.loose.shapes[index];
  return {shape.point, shape.radius, scenery.materials[shape.material].emission, index};
}

WG_HOST_DEVICE inline DrawnEmitter emitter_at(const Scenery& scenery, int number) {
  const Emitter emitter = scenery.lights.emitters[number];
  return {glow_at(scenery, emitter.owner, emitter.index), emitter.owner};
}

/// What a point of a triangle sends back along a ray.
WG_HOST_DEVICE inline Vec3 emission_at(const Scenery& scenery, int owner, int index, Vec3 weights,
                                       Vec3 direction) {
  const Instance& instance = scenery.instances[owner];
  const Material& material = scenery.materials[instance.material];
  if (!scenery.stops(direction, owner, index, weights.y, weights.z)) {
    return {};
  }
  return material.emission_map < 0
             ? material.emission
             : material.emission *
                   instance.texel(scenery.textures[material.emission_map], index, weights).color;
}

#include "compute/raytracer/laws/lights.inl"

}  // namespace warpglass::raytracer
