#pragma once

// The scalar scene accessors that lights.inl and sources.inl use.

#include "compute/raytracer/shading/surface.hpp"

namespace warpglass::raytracer {

/// Up to this many punctual lights are all sampled at every bounce. More are selected at random.
inline constexpr int punctual_slots = 4;

/// The probability of sampling the sky rather than an area light.
WG_HOST_DEVICE inline float sky_probability(const Lights& lights) {
  return lights.emitter_distribution.outcomes > 0 ? 0.5F : 1;
}

WG_HOST_DEVICE inline bool has_wide_lights(const Lights& lights) {
  return lights.sky.is_sampled() || lights.emitter_distribution.outcomes > 0;
}

WG_HOST_DEVICE inline SelectedLight select_punctual_light(const Lights& lights, int slot,
                                                          std::uint32_t number) {
  const int turns = divide_rounding_up(lights.punctual_count - slot, punctual_slots);
  const std::uint64_t turn = std::uint64_t{number} * turns;
  const PunctualLight& punctual_light =
      lights.punctual_lights[slot + punctual_slots * static_cast<int>(turn >> 32)];
  return {punctual_light.place, punctual_light.cap, static_cast<float>(turns) * punctual_light.power,
          punctual_light.is_sun ? 1 : 0, static_cast<std::uint32_t>(turn)};
}

/// The emitter data of a triangle or a shape.
WG_HOST_DEVICE inline EmitterData emitter_data_at(const SceneData& scene_data, int owner, int index) {
  if (owner >= 0) {
    return {.emission = scene_data.materials[scene_data.instances[owner].material].emission, .index = index};
  }
  const Shape shape = scene_data.loose.shapes[index];
  return {shape.point, shape.radius, scene_data.materials[shape.material].emission, index};
}

WG_HOST_DEVICE inline DrawnEmitter emitter_at(const SceneData& scene_data, int number) {
  const Emitter emitter = scene_data.lights.emitters[number];
  return {emitter_data_at(scene_data, emitter.owner, emitter.index), emitter.owner};
}

/// The radiance that a point of a triangle emits back along a ray.
WG_HOST_DEVICE inline Vec3 emission_at(const SceneData& scene_data, int owner, int index, Vec3 weights,
                                       Vec3 direction) {
  const Instance& instance = scene_data.instances[owner];
  const Material& material = scene_data.materials[instance.material];
  if (!scene_data.stops(direction, owner, index, weights.y, weights.z)) {
    return {};
  }
  return material.emission_map < 0
             ? material.emission
             : material.emission *
                   instance.texel(scene_data.textures[material.emission_map], index, weights).color;
}

#include "compute/raytracer/shading/lights.inl"

}  // namespace warpglass::raytracer
