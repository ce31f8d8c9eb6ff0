#pragma once

// The scalar scene accessors that lights.inl and sources.inl use.

#include "compute/raytracer/shading/surface.hpp"

namespace warpglass::raytracer {

WG_HOST_DEVICE inline SelectedLight selected_light(const PunctualLight& light, Vec3 from, float weight,
                                                   std::uint32_t rest) {
  return {light.place, light.cap, (weight * light.falloff(from)) * light.power, light.is_sun ? 1 : 0, rest};
}

/// Chooses evenly among the lights that share a slot.
WG_HOST_DEVICE inline SelectedLight select_punctual_light(const Lights& lights, int slot, Vec3 from,
                                                          std::uint32_t number) {
  const int turns =
      divide_rounding_up(lights.punctual_count - lights.point_tree.leaves - slot, lights.listed_slots);
  const std::uint64_t turn = std::uint64_t{number} * turns;
  return selected_light(lights.punctual_lights[slot + lights.listed_slots * static_cast<int>(turn >> 32)],
                        from, static_cast<float>(turns), static_cast<std::uint32_t>(turn));
}

WG_HOST_DEVICE inline SelectedLight point_light_at(const Lights& lights, int leaf, Vec3 from, float weight) {
  return selected_light(lights.punctual_lights[lights.punctual_count - lights.point_tree.leaves + leaf], from,
                        weight, 0);
}

/// The leaf of the light tree that a ray has hit at `place`, or -1.
WG_HOST_DEVICE inline int leaf_hit(const SceneData& scene_data, int owner, int index, Vec3 place) {
  const Lights& lights = scene_data.lights;
  if (owner == Hit::field) {
    const int proxy = scene_data.fields[index].proxies.around(lights.proxies, place);
    return proxy < 0 ? -1 : lights.emitter_leaves[proxy];
  }
  return lights
      .emitter_leaves[(owner >= 0 ? scene_data.instances[owner].first_emitter : lights.first_shape_emitter) +
                      index];
}

WG_HOST_DEVICE inline EmissivePlane emissive_plane(const SceneData& scene_data, std::uint32_t number) {
  const std::uint64_t turn = std::uint64_t{number} * scene_data.lights.plane_count;
  const int index = scene_data.lights.planes[turn >> 32];
  const Shape plane = scene_data.loose.shapes[index];
  return {plane.point, plane.plane_normal, scene_data.materials[plane.material].emission, index,
          static_cast<std::uint32_t>(turn)};
}

/// The radiance that a point of a triangle emits back along a ray.
WG_HOST_DEVICE inline Vec3 emission_at(const SceneData& scene_data, int owner, int index, Vec3 weights,
                                       Vec3 direction) {
  const Material& material = scene_data.materials[scene_data.instances[owner].material];
  return scene_data.stops(direction, owner, index, weights.y, weights.z)
             ? material.emission *
                   MeshPoint(scene_data, owner, index, weights).texel(material.emission_map).color
             : Vec3{};
}

#include "compute/raytracer/shading/lights.inl"

}  // namespace warpglass::raytracer
