#pragma once

// Textures, vertex colours and normal maps at a point of a triangle.

#include "compute/raytracer/scene/scene_data.hpp"

namespace warpglass::raytracer {

#include "compute/raytracer/shading/interaction.inl"

/// A solid checker texture, from an object's own origin. `place` should be well under the surface, or a flat
/// face on the border of two cubes would flicker between them.
WG_HOST_DEVICE inline Vec3 checkered(const Material& material, Vec3 origin, Vec3 place) {
  return color_at(material, {.point = origin, .radius = 1}, place);
}

class MeshPoint {
 public:
  WG_HOST_DEVICE MeshPoint(const SceneData& scene_data, int owner, int index, Vec3 weights)
      : textures_(scene_data.textures),
        instance_(scene_data.instances[owner]),
        corners_(instance_.triangles[index]),
        weights_(weights) {}

  template <class Item, class Member>
  WG_HOST_DEVICE Member blend(const Item* items, Member Item::* member) const {
    return weights_.x * (items[corners_.x].*member) + weights_.y * (items[corners_.y].*member) +
           weights_.z * (items[corners_.z].*member);
  }

  WG_HOST_DEVICE Vec3 vertex_color() const {
    const Vec3* colors = instance_.colors;
    return colors == nullptr ? Vec3{1, 1, 1}
                             : weights_.x * colors[corners_.x] + weights_.y * colors[corners_.y] +
                                   weights_.z * colors[corners_.z];
  }

  /// White where there is no map.
  WG_HOST_DEVICE Texel texel(int map) const {
    return map < 0 ? Texel{{1, 1, 1}, 1} : instance_.texel(textures_[map], corners_, weights_);
  }

  /// The outward normal, before any normal map.
  WG_HOST_DEVICE Vec3 smooth_normal() const {
    const Vec3 given = blend(instance_.vertices, &ModelVertex::normal);
    const Vec3 normal = instance_.to_world.cofactors(
        given != Vec3{} ? given : cross(edge_to(corners_.y), edge_to(corners_.z)));
    return mirroring() * normalized(normal / max(max_component(absolute(normal)), 1e-36F));
  }

  /// Applies a tangent-space normal map, if there is one.
  WG_HOST_DEVICE Vec3 mapped_normal(int map, float scale, Vec3 normal) const {
    if (map < 0) {
      return normal;
    }
    const bool has_tangents = instance_.extras != nullptr && instance_.extras[corners_.x].handedness != 0;
    const Frame frame = has_tangents ? given_frame() : derived_frame(textures_[map], normal);
    const Vec3 tangent = normalized(frame.along_u - dot(frame.along_u, normal) * normal);
    const Vec3 local = 2 * texel(map).color - Vec3{1, 1, 1};
    return normalized((scale * local.x) * tangent +
                      (scale * local.y * frame.handedness) * cross(normal, tangent) +
                      max(local.z, 0.01F) * normal);
  }

 private:
  struct Frame {
    Vec3 along_u;
    float handedness;
  };

  WG_HOST_DEVICE float mirroring() const { return instance_.to_world.determinant() < 0 ? -1.0F : 1.0F; }

  WG_HOST_DEVICE Vec3 edge_to(int corner) const {
    return instance_.vertices[corner].position - instance_.vertices[corners_.x].position;
  }

  WG_HOST_DEVICE Frame given_frame() const {
    return {instance_.to_world.vector(blend(instance_.extras, &VertexExtras::tangent)),
            mirroring() * instance_.extras[corners_.x].handedness};
  }

  /// Tangents from the triangle's texture coordinates, with green pointing up the image.
  WG_HOST_DEVICE Frame derived_frame(const Texture& texture, Vec3 normal) const {
    const auto [us, vs] = instance_.coordinates(texture, corners_);
    const Vec3 to_second = instance_.to_world.vector(edge_to(corners_.y));
    const Vec3 to_third = instance_.to_world.vector(edge_to(corners_.z));
    const float winding = (us.y - us.x) * (vs.z - vs.x) - (us.z - us.x) * (vs.y - vs.x) < 0 ? -1.0F : 1.0F;
    const Vec3 along_u = winding * ((vs.z - vs.x) * to_second - (vs.y - vs.x) * to_third);
    const Vec3 along_v = winding * ((us.y - us.x) * to_third - (us.z - us.x) * to_second);
    return {along_u, dot(cross(normal, normalized(along_u)), along_v) < 0 ? 1.0F : -1.0F};
  }

  const Texture* textures_;
  const Instance& instance_;
  Vec3i corners_;
  Vec3 weights_;
};

WG_HOST_DEVICE inline TexturedValues paint_at(const SceneData& scene_data, int owner, int index, Vec3 weights,
                                              Vec3 under, Vec3 outward) {
  const Instance& instance = scene_data.instances[owner];
  const Material& material = scene_data.materials[instance.material];
  const MeshPoint point(scene_data, owner, index, weights);
  MaterialValues material_values = material_values_of(material);
  material_values.color = checkered(material, instance.to_world.shift, under) * point.vertex_color();
  if (!material.has_maps()) {
    return {material_values, outward};
  }
  const Vec3 metal_rough = point.texel(material.metal_rough_map).color;
  material_values.color = material_values.color * point.texel(material.color_map).color;
  material_values.emission = material_values.emission * point.texel(material.emission_map).color;
  material_values.metallic *= metal_rough.z;
  material_values.alpha *= square(metal_rough.y);
  return {material_values, point.mapped_normal(material.normal_map, material.normal_scale, outward)};
}

}  // namespace warpglass::raytracer
