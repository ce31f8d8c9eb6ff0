#pragma once

// The scalar scene accessors that surface.inl and interaction.inl use.

#include "compute/raytracer/shading/layers.hpp"

namespace warpglass::raytracer {

WG_HOST_DEVICE inline SurfaceInteraction interaction_on_shape(const SceneData& scene_data, const Ray& ray,
                                                              const Hit& hit) {
  const Shape shape = scene_data.loose.shapes[hit.index];
  const Material& material = scene_data.materials[shape.material];
  const Vec3 rough_place = ray.origin + hit.distance * ray.direction;
  SurfaceInteraction interaction{.material_values = material_values_of(material),
                                 .shape = hit.index,
                                 .outward = shape.normal(rough_place)};
  interaction.place = rough_place - shape.signed_distance(rough_place) * interaction.outward;
  interaction.side = dot(interaction.outward, ray.direction) < 0 ? 1 : -1;
  interaction.face = interaction.normal();
  interaction.material_values.color = color_at(material, shape, interaction.place);
  if (scene_data.shape_colors != nullptr) {
    interaction.material_values.color =
        interaction.material_values.color * scene_data.shape_colors[hit.index];
  }
  return interaction;
}

WG_HOST_DEVICE inline SurfaceInteraction interaction_on_field(const SceneData& scene_data, const Ray& ray,
                                                              const Hit& hit) {
  const FieldLook& look = scene_data.fields[hit.index];
  const Material& material = scene_data.materials[look.material];
  SurfaceInteraction interaction{.material_values = material_values_of(material),
                                 .place = ray.origin + hit.distance * ray.direction,
                                 .outward = hit.where,
                                 .side = hit.margin > 0 ? 1.0F : -1.0F};
  interaction.face = interaction.normal();
  interaction.margin =
      std::abs(hit.margin) + 0x1p-21F * (max_component(absolute(interaction.place)) + hit.distance);
  interaction.material_values.color =
      checkered(material, look.center, interaction.place - (16 * interaction.margin) * interaction.outward);
  return interaction;
}

#include "compute/raytracer/shading/surface.inl"

}  // namespace warpglass::raytracer
