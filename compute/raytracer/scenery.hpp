#pragma once

// A scene as the kernels see it: plain values, and pointers into the back end's memory. Its coordinates are
// measured from a point near what the camera looks at, so that floats are precise there.

#include "compute/raytracer/bsdf.hpp"
#include "compute/raytracer/segment.hpp"
#include "compute/raytracer/sky.hpp"
#include "compute/raytracer/texture.hpp"

namespace warpglass::raytracer {

/// A mesh in its place.
struct alignas(16) Instance {
  Affine<float> to_world;
  Finish finish;  ///< Its material's, kept here to save a step in reading it.
  const ModelVertex* vertices = nullptr;
  const Vec3i* triangles = nullptr;
  const Vec3* colors = nullptr;
  int material = 0;
  int object = 0;
  int is_painted = 0;

  WG_HOST_DEVICE Texel texel(const Texture& texture, int triangle, Vec3 weights) const {
    const Vec3i at = triangles[triangle];
    return texture.at(dot(weights, {vertices[at.x].u, vertices[at.y].u, vertices[at.z].u}),
                      dot(weights, {vertices[at.x].v, vertices[at.y].v, vertices[at.z].v}));
  }
};

/// What a field's surface looks like.
struct FieldLook {
  Vec3 center;
  int material = 0;
  int object = 0;
};

/// A light with no surface: a point, or a sun.
struct Lamp {
  Vec3 place;  ///< For a sun, the direction towards it.
  Vec3 power;  ///< The intensity, or a sun's irradiance.
  bool is_sun = false;
  float cap = 0;  ///< One less the cosine of a sun's angular radius.

  bool operator==(const Lamp&) const = default;
};

/// A triangle or sphere that glows.
struct Emitter {
  int owner;
  int index;
};

struct Lights {
  const Lamp* lamps = nullptr;  ///< Suns with a disc come first.
  int lamp_count = 0;
  int discs = 0;
  const Emitter* emitters = nullptr;
  Lottery emitter_lottery;      ///< By area × brightness.
  float per_emitted_power = 0;  ///< The chance of an emitter, over its area × brightness.
  Sky sky;
};

struct Scenery {
  /// Planes, and spheres if they are few, are tested one by one. The other spheres follow them in `shapes`.
  Geometry loose;
  const int* shape_objects = nullptr;
  const Vec3* shape_colors = nullptr;  ///< For points of a cloud. May be null.
  const Instance* instances = nullptr;
  const FieldLook* fields = nullptr;
  const Material* materials = nullptr;
  const Texture* textures = nullptr;
  const CoatAlbedo* coats = nullptr;
  Lights lights;
  bool has_cutouts = false;
  int max_bounces = 0;
  float ambient = 0;

  WG_HOST_DEVICE int object_at(const Contact& contact) const {
    if (contact.owner >= 0) {
      return instances[contact.owner].object;
    }
    return contact.owner == Contact::shape ? shape_objects[contact.index]
                                           : (contact.found() ? fields[contact.index].object : -1);
  }

  /// Where each search starts.
  WG_HOST_DEVICE Contact nearest_loose(const Segment& segment) const {
    const Hit hit = loose.nearest({segment.origin, segment.direction, segment.from});
    if (hit.distance < segment.limit) {
      return {.distance = hit.distance, .owner = Contact::shape, .index = hit.shape, .steps = loose.count};
    }
    return {.distance = segment.limit, .steps = loose.count};
  }

  /// Whether a ray stops at a point of a triangle. A partly opaque one stops its share of the rays.
  WG_HOST_DEVICE bool stops(Vec3 direction, int owner, int triangle, float second, float third) const {
    const Instance& instance = instances[owner];
    const Material& material = materials[instance.material];
    if (!material.is_cutout()) {
      return true;
    }
    float opacity = material.opacity;
    if (material.opacity_map >= 0) {
      opacity *=
          instance.texel(textures[material.opacity_map], triangle, {1 - second - third, second, third}).alpha;
    }
    if (material.opacity_cutoff > 0) {
      return opacity >= material.opacity_cutoff;
    }
    std::uint32_t number = mixed_bits(owner) + triangle;
    for (const float value : {direction.x, direction.y, direction.z, second, third}) {
      number = mixed_bits(number ^ static_cast<std::uint32_t>(static_cast<int>(value * 0x1p30F)));
    }
    return unit_float(number) < opacity;
  }
};

}  // namespace warpglass::raytracer
