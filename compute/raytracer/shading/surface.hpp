#pragma once

// The scalar scene accessors that surface.inl and interaction.inl use.

#include "compute/raytracer/scene/scene_data.hpp"

namespace warpglass::raytracer {

#include "compute/raytracer/shading/interaction.inl"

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

/// A solid checker texture, from an object's own origin. `place` should be well under the surface, or a flat
/// face on the border of two cubes would flicker between them.
WG_HOST_DEVICE inline Vec3 checkered(const Material& material, Vec3 origin, Vec3 place) {
  return color_at(material, {.point = origin, .radius = 1}, place);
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

WG_HOST_DEVICE inline Corners corners_at(const Instance& instance, int index) {
  const Vec3i corners = instance.triangles[index];
  return {corners.x, corners.y, corners.z, instance.is_painted};
}

/// Applies a tangent-space normal map. The tangents come from the triangle's texture coordinates, and green
/// points up the image.
WG_HOST_DEVICE inline Vec3 mapped_normal(Vec3 stored, float scale, Vec3 normal, Vec3 to_second, Vec3 to_third,
                                         Vec3 us, Vec3 vs) {
  const float handedness = (us.y - us.x) * (vs.z - vs.x) - (us.z - us.x) * (vs.y - vs.x) < 0 ? -1.0F : 1.0F;
  const Vec3 along_u = handedness * ((vs.z - vs.x) * to_second - (vs.y - vs.x) * to_third);
  const Vec3 along_v = handedness * ((us.y - us.x) * to_third - (us.z - us.x) * to_second);
  const Vec3 tangent = normalized(along_u - dot(along_u, normal) * normal);
  const Vec3 up = dot(cross(normal, tangent), along_v) < 0 ? cross(normal, tangent) : cross(tangent, normal);
  const Vec3 local = 2 * stored - Vec3{1, 1, 1};
  return normalized((scale * local.x) * tangent + (scale * local.y) * up + max(local.z, 0.01F) * normal);
}

WG_HOST_DEVICE inline TexturedValues paint_at(const SceneData& scene_data, int owner, int index, Vec3 weights,
                                              Vec3 under, Vec3 outward) {
  const Instance& instance = scene_data.instances[owner];
  const Material& material = scene_data.materials[instance.material];
  const Vec3i corners = instance.triangles[index];
  MaterialValues material_values = material_values_of(material);
  material_values.color = checkered(material, instance.to_world.shift, under);
  if (instance.colors != nullptr) {
    material_values.color = material_values.color *
                            (weights.x * instance.colors[corners.x] + weights.y * instance.colors[corners.y] +
                             weights.z * instance.colors[corners.z]);
  }
  if (!material.has_maps()) {
    return {material_values, outward};
  }

  const ModelVertex a = instance.vertices[corners.x];
  const ModelVertex b = instance.vertices[corners.y];
  const ModelVertex c = instance.vertices[corners.z];
  const Vec3 us{a.u, b.u, c.u};
  const Vec3 vs{a.v, b.v, c.v};
  const auto look_up = [&](int map) {
    return map < 0 ? Vec3{1, 1, 1} : scene_data.textures[map].at(dot(weights, us), dot(weights, vs)).color;
  };
  const Vec3 metal_rough = look_up(material.metal_rough_map);
  material_values.color = material_values.color * look_up(material.color_map);
  material_values.emission = material_values.emission * look_up(material.emission_map);
  material_values.metallic *= metal_rough.z;
  material_values.alpha *= square(metal_rough.y);
  if (material.normal_map >= 0) {
    outward = mapped_normal(look_up(material.normal_map), material.normal_scale, outward,
                            instance.to_world.vector(b.position - a.position),
                            instance.to_world.vector(c.position - a.position), us, vs);
  }
  return {material_values, outward};
}

#include "compute/raytracer/shading/surface.inl"

}  // namespace warpglass::raytracer
