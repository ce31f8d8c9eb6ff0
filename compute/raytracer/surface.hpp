#pragma once

#include "compute/raytracer/scenery.hpp"

namespace warpglass::raytracer {

/// A triangle in the world.
struct Facet {
  Vec3 a;
  Vec3 b;
  Vec3 c;
  Vec3 normal;  ///< By its winding in the world.
  float area;

  WG_HOST_DEVICE Facet(const Instance& instance, Vec3i corners)
      : a(instance.to_world.point(instance.vertices[corners.x].position)),
        b(instance.to_world.point(instance.vertices[corners.y].position)),
        c(instance.to_world.point(instance.vertices[corners.z].position)) {
    // Scaled first, so that the square of a tiny or a vast area stays a float.
    const Vec3 twice = cross(b - a, c - a);
    const float scale = greater(largest(absolute(twice)), 1e-36F);
    const float size = length(twice / scale);
    normal = size > 0 ? twice / (scale * size) : Vec3{0, 0, 1};
    area = 0.5F * scale * size;
  }

  WG_HOST_DEVICE Vec3 point(Vec3 weights) const { return a + weights.y * (b - a) + weights.z * (c - a); }

  /// Opposite each corner, roughly.
  WG_HOST_DEVICE Vec3 sides() const {
    return {largest(absolute(c - b)), largest(absolute(c - a)), largest(absolute(b - a))};
  }

  /// More than rounding can move a point off it, or a ray's test of it.
  WG_HOST_DEVICE float margin(const Instance& instance) const {
    const Vec3 reach = highest(absolute(a), absolute(instance.to_world.shift));
    return 0x1p-21F * dot(absolute(normal), reach) + 0x1p-20F * largest(sides());
  }
};

/// Where a ray met something. Surfaces are two-sided.
struct Spot {
  Vec3 place;
  Vec3 face;    ///< The true normal, on the viewer's side.
  Vec3 normal;  ///< The one for shading, on the same side.
  bool from_outside = true;
  float margin = 0;
  int shape = no_shape;
  const Material* material = nullptr;
  Vec3 color;
  Vec3 emission;
  float metallic = 0;
  float alpha = 0;

  WG_HOST_DEVICE Vec3 outward() const { return from_outside ? normal : -normal; }

  /// A direction that the shading normal sends under the true surface meets it again, so no light leaks.
  WG_HOST_DEVICE Segment leaving(Vec3 direction, bool passes) const {
    return {place + (passes ? -margin : margin) * face, endless, direction, shape};
  }
};

WG_HOST_DEVICE inline Spot spot_of_material(const Material& material) {
  return {.material = &material,
          .color = material.color,
          .emission = material.emission,
          .metallic = material.metallic,
          .alpha = material.alpha};
}

WG_HOST_DEVICE inline Spot spot_on_shape(const Scenery& scenery, const Segment& segment,
                                         const Contact& contact) {
  const Shape shape = scenery.loose.shapes[contact.index];
  const Vec3 rough_place = segment.origin + contact.distance * segment.direction;
  const Vec3 outward = shape.normal(rough_place);
  Spot spot = spot_of_material(scenery.materials[shape.material]);
  spot.place = rough_place - shape.signed_distance(rough_place) * outward;
  spot.from_outside = dot(outward, segment.direction) < 0;
  spot.normal = spot.face = spot.from_outside ? outward : -outward;
  spot.shape = contact.index;
  spot.color = color_at(*spot.material, shape, spot.place);
  if (scenery.shape_colors != nullptr) {
    spot.color = spot.color * scenery.shape_colors[contact.index];
  }
  return spot;
}

/// Cubes, counted from an object's own origin.
WG_HOST_DEVICE inline Vec3 checkered(const Material& material, Vec3 origin, Vec3 place) {
  return color_at(material, {.point = origin, .radius = 1}, place);
}

WG_HOST_DEVICE inline Spot spot_on_field(const Scenery& scenery, const Segment& segment,
                                         const Contact& contact) {
  const FieldLook& look = scenery.fields[contact.index];
  Spot spot = spot_of_material(scenery.materials[look.material]);
  spot.place = segment.origin + contact.distance * segment.direction;
  spot.from_outside = contact.margin > 0;
  spot.normal = spot.face = spot.from_outside ? contact.where : -contact.where;
  spot.margin = std::abs(contact.margin) + 0x1p-21F * (largest(absolute(spot.place)) + contact.distance);
  // Well inside, or a flat face on the border of two cubes would flicker between them.
  spot.color = checkered(*spot.material, look.center, spot.place - (16 * spot.margin) * contact.where);
  return spot;
}

/// The tangents come from the triangle's texture coordinates. A map's green points up its picture.
WG_HOST_DEVICE inline Vec3 mapped_normal(Vec3 stored, float scale, Vec3 normal, const Facet& facet, Vec3 us,
                                         Vec3 vs) {
  const float handedness = (us.y - us.x) * (vs.z - vs.x) - (us.z - us.x) * (vs.y - vs.x) < 0 ? -1.0F : 1.0F;
  const Vec3 along_u =
      handedness * ((vs.z - vs.x) * (facet.b - facet.a) - (vs.y - vs.x) * (facet.c - facet.a));
  const Vec3 along_v =
      handedness * ((us.y - us.x) * (facet.c - facet.a) - (us.z - us.x) * (facet.b - facet.a));
  const Vec3 tangent = normalized(along_u - dot(along_u, normal) * normal);
  const Vec3 up = dot(cross(normal, tangent), along_v) < 0 ? cross(normal, tangent) : cross(tangent, normal);
  const Vec3 local = 2 * stored - Vec3{1, 1, 1};
  return normalized((scale * local.x) * tangent + (scale * local.y) * up + greater(local.z, 0.01F) * normal);
}

WG_HOST_DEVICE inline Spot spot_on_triangle(const Scenery& scenery, const Segment& segment,
                                            const Contact& contact, const Facet& facet) {
  const Instance& instance = scenery.instances[contact.owner];
  const Vec3i corners = instance.triangles[contact.index];
  const ModelVertex a = instance.vertices[corners.x];
  const ModelVertex b = instance.vertices[corners.y];
  const ModelVertex c = instance.vertices[corners.z];
  const Material& material = scenery.materials[instance.material];
  Spot spot = spot_of_material(material);
  spot.margin = facet.margin(instance);

  // Kept off the edges, or the margin would carry a ray through the neighbour in a sharp inner corner.
  constexpr float margins_from_edges = 8;
  const Vec3 least = lowest((margins_from_edges * spot.margin / greater(facet.area, 1e-36F)) * facet.sides(),
                            Vec3{0.25F, 0.25F, 0.25F});
  Vec3 weights = highest({1 - contact.where.x - contact.where.y, contact.where.x, contact.where.y}, least);
  weights = weights / (weights.x + weights.y + weights.z);
  spot.place = facet.point(weights);

  const float mirrored = instance.to_world.determinant() < 0 ? -1.0F : 1.0F;
  const Vec3 smooth =
      instance.to_world.cofactors(weights.x * a.normal + weights.y * b.normal + weights.z * c.normal);
  const float size = largest(absolute(smooth));
  Vec3 outward = mirrored * (size > 0 ? normalized(smooth / size) : facet.normal);
  spot.face = dot(facet.normal, segment.direction) < 0 ? facet.normal : -facet.normal;
  spot.from_outside = dot(outward, spot.face) > 0;

  spot.color = checkered(material, instance.to_world.shift, spot.place - (16 * spot.margin) * facet.normal);
  if (instance.colors != nullptr) {
    spot.color =
        spot.color * (weights.x * instance.colors[corners.x] + weights.y * instance.colors[corners.y] +
                      weights.z * instance.colors[corners.z]);
  }
  if (material.has_maps()) {
    const Vec3 us{a.u, b.u, c.u};
    const Vec3 vs{a.v, b.v, c.v};
    const auto look_up = [&](int map) {
      return map < 0 ? Vec3{1, 1, 1} : scenery.textures[map].at(dot(weights, us), dot(weights, vs)).color;
    };
    const Vec3 metal_rough = look_up(material.metal_rough_map);
    spot.color = spot.color * look_up(material.color_map);
    spot.emission = spot.emission * look_up(material.emission_map);
    spot.metallic *= metal_rough.z;
    spot.alpha *= square(metal_rough.y);
    if (material.normal_map >= 0) {
      outward = mapped_normal(look_up(material.normal_map), material.normal_scale, outward, facet, us, vs);
    }
  }
  spot.normal = spot.from_outside ? outward : -outward;
  return spot;
}

WG_HOST_DEVICE inline Facet facet_at(const Scenery& scenery, int owner, int triangle) {
  return {scenery.instances[owner], scenery.instances[owner].triangles[triangle]};
}

WG_HOST_DEVICE inline Spot spot_at(const Scenery& scenery, const Segment& segment, const Contact& contact) {
  if (contact.owner >= 0) {
    return spot_on_triangle(scenery, segment, contact, facet_at(scenery, contact.owner, contact.index));
  }
  return contact.owner == Contact::shape ? spot_on_shape(scenery, segment, contact)
                                         : spot_on_field(scenery, segment, contact);
}

/// A spot's BSDF, in the world's directions.
class Shading {
 public:
  /// `layer_number` chooses between the clear and the opaque share of a material that has both.
  WG_HOST_DEVICE Shading(const Scenery& scenery, const Spot& spot, Vec3 to_viewer, float layer_number)
      : normal_(visible_normal(spot, to_viewer)), across_(normal_) {
    const Material& material = *spot.material;
    const bool is_clear = layer_number < material.transmission * (1 - spot.metallic);
    // Of what is left when the clear share is gone, more is metal.
    const float metallic = spot.metallic / greater(1 - material.transmission * (1 - spot.metallic), 1e-6F);
    Vec3 view = local(to_viewer);
    view.z = greater(view.z, 1e-6F);
    bsdf_ = Bsdf::of(is_clear ? Material::Kind::glass : material.kind, material, spot.color,
                     lesser(metallic, 1.0F), spot.alpha, view, spot.from_outside, scenery.coats);
  }

  WG_HOST_DEVICE const Bsdf& bsdf() const { return bsdf_; }

  WG_HOST_DEVICE Vec3 local(Vec3 direction) const {
    return {dot(direction, across_.first), dot(direction, across_.second), dot(direction, normal_)};
  }

  WG_HOST_DEVICE Vec3 world(Vec3 direction) const { return to_world(direction, across_, normal_); }

 private:
  /// Near a silhouette a smoothed normal can face away. It is then tipped towards the viewer.
  WG_HOST_DEVICE static Vec3 visible_normal(const Spot& spot, Vec3 to_viewer) {
    constexpr float least_cosine = 0.01F;
    const float cosine = dot(spot.normal, to_viewer);
    return cosine > 0 ? spot.normal : normalized(spot.normal + (least_cosine - cosine) * to_viewer);
  }

  Vec3 normal_;
  Tangents<float> across_;
  Bsdf bsdf_;
};

}  // namespace warpglass::raytracer
