#pragma once

// A scene as the kernels see it: plain values, and pointers into the back end's memory. Its coordinates are
// relative to a point near what the camera looks at, so that floats are precise there.

#include "compute/raytracer/ray.hpp"
#include "compute/raytracer/shading/bsdf.hpp"
#include "compute/raytracer/shading/sky.hpp"
#include "compute/raytracer/shading/texture.hpp"

namespace warpglass::raytracer {

/// A mesh with its transform.
struct alignas(16) Instance {
  Affine<float> to_world;
  MaterialValues material_values;  ///< A copy of its material's values, which saves a dependent load.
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

/// A distance field's material.
struct FieldLook {
  Vec3 center;
  int material = 0;
  int object = 0;
};

/// A light with no surface: a point light, or a distant sun.
struct PunctualLight {
  Vec3 place;  ///< A point light's position, or the direction towards a sun.
  Vec3 power;  ///< The intensity, or a sun's irradiance.
  bool is_sun = false;
  float cap = 0;  ///< 1 − cos θ for a sun's angular radius θ.

  bool operator==(const PunctualLight&) const = default;
};

/// An area light: an emissive triangle or sphere.
struct Emitter {
  int owner;
  int index;
};

struct Lights {
  const PunctualLight* punctual_lights = nullptr;  ///< Suns with a disc come first.
  int punctual_count = 0;
  int discs = 0;
  const Emitter* emitters = nullptr;
  DiscreteDistribution emitter_distribution;  ///< Selects emitters in proportion to area × brightness.
  float per_emitted_power = 0;  ///< An emitter's selection probability, over its area × brightness.
  Sky sky;
};

struct SceneData {
  /// The loose shapes, which are tested one by one and not in the BVH: planes, and spheres if they are few.
  /// The other spheres follow them in `shapes`.
  ShapeList loose;
  const int* shape_objects = nullptr;
  const Vec3* shape_colors = nullptr;  ///< The colours of a point cloud's spheres. May be null.
  const Instance* instances = nullptr;
  const FieldLook* fields = nullptr;
  const Material* materials = nullptr;
  const Texture* textures = nullptr;
  const CoatAlbedo* coats = nullptr;
  Lights lights;
  bool has_cutouts = false;
  int max_bounces = 0;
  float ambient = 0;

  WG_HOST_DEVICE int object_at(const Hit& hit) const {
    if (hit.owner >= 0) {
      return instances[hit.owner].object;
    }
    return hit.owner == Hit::shape ? shape_objects[hit.index] : (hit.found() ? fields[hit.index].object : -1);
  }

  /// The closest hit among the loose shapes, with which each traversal starts.
  WG_HOST_DEVICE Hit nearest_loose(const Ray& ray) const {
    const ShapeHit shape_hit = loose.nearest(ray);
    if (shape_hit.distance < ray.limit) {
      return {.distance = shape_hit.distance,
              .owner = Hit::shape,
              .index = shape_hit.shape,
              .steps = loose.count};
    }
    return {.distance = ray.limit, .steps = loose.count};
  }

  /// The stochastic alpha test: whether a ray stops at a point of a triangle.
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
