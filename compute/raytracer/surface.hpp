#pragma once

// What the laws of surfaces read from a scene, for one path.

#include "compute/raytracer/scenery.hpp"

namespace warpglass::raytracer {

#include "compute/raytracer/laws/spot.inl"

WG_HOST_DEVICE inline Spot spot_on_shape(const Scenery& scenery, const Segment& segment,
                                         const Contact& contact) {
  const Shape shape = scenery.loose.shapes[contact.index];
  const Material& material = scenery.materials[shape.material];
  const Vec3 rough_place = segment.origin + contact.distance * segment.direction;
  Spot spot{.finish = finish_of(material), .shape = contact.index, .outward = shape.normal(rough_place)};
  spot.place = rough_place - shape.signed_distance(rough_place) * spot.outward;
  spot.side = dot(spot.outward, segment.direction) < 0 ? 1 : -1;
  spot.face = spot.normal();
  spot.finish.color = color_at(material, shape, spot.place);
  if (scenery.shape_colors != nullptr) {
    spot.finish.color = spot.finish.color * scenery.shape_colors[contact.index];
  }
  return spot;
}

/// Cubes, counted from an object's own origin. `place` should be well under the surface, or a flat face on
/// the border of two cubes would flicker between them.
WG_HOST_DEVICE inline Vec3 checkered(const Material& material, Vec3 origin, Vec3 place) {
  return color_at(material, {.point = origin, .radius = 1}, place);
}

WG_HOST_DEVICE inline Spot spot_on_field(const Scenery& scenery, const Segment& segment,
                                         const Contact& contact) {
  const FieldLook& look = scenery.fields[contact.index];
  const Material& material = scenery.materials[look.material];
  Spot spot{.finish = finish_of(material),
            .place = segment.origin + contact.distance * segment.direction,
            .outward = contact.where,
            .side = contact.margin > 0 ? 1.0F : -1.0F};
  spot.face = spot.normal();
  spot.margin = std::abs(contact.margin) + 0x1p-21F * (largest(absolute(spot.place)) + contact.distance);
  spot.finish.color = checkered(material, look.center, spot.place - (16 * spot.margin) * spot.outward);
  return spot;
}

WG_HOST_DEVICE inline Corners corners_at(const Instance& instance, int index) {
  const Vec3i corners = instance.triangles[index];
  return {corners.x, corners.y, corners.z, instance.is_painted};
}

/// The tangents come from the triangle's texture coordinates. A map's green points up its picture.
WG_HOST_DEVICE inline Vec3 mapped_normal(Vec3 stored, float scale, Vec3 normal, Vec3 to_second, Vec3 to_third,
                                         Vec3 us, Vec3 vs) {
  const float handedness = (us.y - us.x) * (vs.z - vs.x) - (us.z - us.x) * (vs.y - vs.x) < 0 ? -1.0F : 1.0F;
  const Vec3 along_u = handedness * ((vs.z - vs.x) * to_second - (vs.y - vs.x) * to_third);
  const Vec3 along_v = handedness * ((us.y - us.x) * to_third - (us.z - us.x) * to_second);
  const Vec3 tangent = normalized(along_u - dot(along_u, normal) * normal);
  const Vec3 up = dot(cross(normal, tangent), along_v) < 0 ? cross(normal, tangent) : cross(tangent, normal);
  const Vec3 local = 2 * stored - Vec3{1, 1, 1};
  return normalized((scale * local.x) * tangent + (scale * local.y) * up + greater(local.z, 0.01F) * normal);
}

WG_HOST_DEVICE inline Paint paint_at(const Scenery& scenery, int owner, int index, Vec3 weights, Vec3 under,
                                     Vec3 outward) {
  const Instance& instance = scenery.instances[owner];
  const Material& material = scenery.materials[instance.material];
  const Vec3i corners = instance.triangles[index];
  Finish finish = finish_of(material);
  finish.color = checkered(material, instance.to_world.shift, under);
  if (instance.colors != nullptr) {
    finish.color =
        finish.color * (weights.x * instance.colors[corners.x] + weights.y * instance.colors[corners.y] +
                        weights.z * instance.colors[corners.z]);
  }
  if (!material.has_maps()) {
    return {finish, outward};
  }

  const ModelVertex a = instance.vertices[corners.x];
  const ModelVertex b = instance.vertices[corners.y];
  const ModelVertex c = instance.vertices[corners.z];
  const Vec3 us{a.u, b.u, c.u};
  const Vec3 vs{a.v, b.v, c.v};
  const auto look_up = [&](int map) {
    return map < 0 ? Vec3{1, 1, 1} : scenery.textures[map].at(dot(weights, us), dot(weights, vs)).color;
  };
  const Vec3 metal_rough = look_up(material.metal_rough_map);
  finish.color = finish.color * look_up(material.color_map);
  finish.emission = finish.emission * look_up(material.emission_map);
  finish.metallic *= metal_rough.z;
  finish.alpha *= square(metal_rough.y);
  if (material.normal_map >= 0) {
    outward = mapped_normal(look_up(material.normal_map), material.normal_scale, outward,
                            instance.to_world.vector(b.position - a.position),
                            instance.to_world.vector(c.position - a.position), us, vs);
  }
  return {finish, outward};
}

#include "compute/raytracer/laws/surface.inl"

}  // namespace warpglass::raytracer
