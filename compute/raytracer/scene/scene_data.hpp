#pragma once

// A scene as the kernels see it: plain values, and pointers into the back end's memory. Its coordinates are
// relative to a point near what the camera looks at, so that floats are precise there.

#include "compute/raytracer/ray.hpp"
#include "compute/raytracer/scene/light_data.hpp"
#include "compute/raytracer/shading/bsdf.hpp"
#include "compute/raytracer/shading/texture.hpp"

namespace warpglass::raytracer {

/// A mesh with its transform.
struct alignas(16) Instance {
  Affine<float> to_world;
  MaterialValues material_values;  ///< A copy of its material's values, which saves a dependent load.
  const ModelVertex* vertices = nullptr;
  const Vec3i* triangles = nullptr;
  const Vec3* colors = nullptr;
  const VertexExtras* extras = nullptr;
  int material = 0;
  int object = 0;
  int is_painted = 0;     ///< Whether its material varies over the surface.
  int first_emitter = 0;  ///< Its first triangle's place in `Lights::emitter_leaves`.

  /// A texture's coordinates at the three corners of a triangle.
  struct Coordinates {
    Vec3 us;
    Vec3 vs;
  };

  WG_HOST_DEVICE Coordinates coordinates(const Texture& texture, Vec3i at) const {
    if (texture.use.uses_second_set && extras != nullptr) {
      return {{extras[at.x].second_u, extras[at.y].second_u, extras[at.z].second_u},
              {extras[at.x].second_v, extras[at.y].second_v, extras[at.z].second_v}};
    }
    return {{vertices[at.x].u, vertices[at.y].u, vertices[at.z].u},
            {vertices[at.x].v, vertices[at.y].v, vertices[at.z].v}};
  }

  WG_HOST_DEVICE Texel texel(const Texture& texture, Vec3i corners, Vec3 weights) const {
    const auto [us, vs] = coordinates(texture, corners);
    return texture.at(dot(weights, us), dot(weights, vs));
  }
};

/// A distance field's material.
struct FieldLook {
  Vec3 center;
  int material = 0;
  int object = 0;
  ProxyRange proxies;
};

/// A path has 15 bits for the material that it is inside, so only this many can absorb.
inline constexpr int max_media = 32767;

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
  Microfacets microfacets;
  Lights lights;
  bool has_cutouts = false;
  bool has_paint = false;   ///< Whether any instance does.
  bool has_layers = false;  ///< Whether any material does.
  int max_bounces = 0;
  float ambient = 0;

  WG_HOST_DEVICE int object_at(const Hit& hit) const {
    if (hit.owner >= 0) {
      return instances[hit.owner].object;
    }
    return hit.owner == Hit::shape ? shape_objects[hit.index] : (hit.found() ? fields[hit.index].object : -1);
  }

  WG_HOST_DEVICE int material_at(const Hit& hit) const {
    if (hit.owner >= 0) {
      return instances[hit.owner].material;
    }
    return hit.owner == Hit::shape ? loose.shapes[hit.index].material : fields[hit.index].material;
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
    const Vec3i at = instance.triangles[triangle];
    const Vec3 weights{1 - second - third, second, third};
    float opacity = material.opacity;
    if (material.opacity_map >= 0) {
      opacity *= instance.texel(textures[material.opacity_map], at, weights).alpha;
    }
    if (const VertexExtras* extras = instance.extras; material.has_vertex_alpha && extras != nullptr) {
      opacity *= dot(weights, {extras[at.x].alpha, extras[at.y].alpha, extras[at.z].alpha});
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
