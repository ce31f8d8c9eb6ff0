#pragma once

// A scene's objects and materials on the host, with every copy instanced.

#include <memory>
#include <vector>

#include "compute/core/scene/scene.hpp"
#include "compute/raytracer/scene/scene_data.hpp"
#include "compute/raytracer/sdf/proxies.hpp"

namespace warpglass::raytracer {

struct Part {
  const ModelMesh* mesh = nullptr;
  Affine<float> to_world;
  int material = 0;
  int object = 0;
  /// Whether it refers to its mesh's bottom-level BVH, instead of adding its triangles to the top level.
  bool is_shared = false;
  /// Whether it keeps the model's own material, so that its vertex colours apply.
  bool has_own_look = true;
};

struct DistanceField {
  BoundField function;
  FieldFrame frame;
  FieldLook look;
};

struct MapUse {
  const Image* image;
  TextureUse use;
  bool is_srgb;

  /// `levels` is `texture_levels`, in the same memory as the pixels.
  Texture texture(const Rgba* pixels, const float* levels) const;
};

/// The value of each of a texture's bytes: first linear, and then sRGB.
const std::vector<float>& texture_levels();

struct SceneLayout {
  Vec3d origin;  ///< The scene position that all coordinates here are relative to.
  std::vector<std::shared_ptr<const Model>> models;
  std::vector<Material> materials;
  std::vector<MapUse> maps;

  std::vector<Shape> shapes;  ///< Planes, and then spheres.
  int loose_shapes = 0;       ///< The number of shapes that stay out of the BVH.
  std::vector<int> shape_objects;
  std::vector<Vec3> shape_colors;  ///< May be empty.
  std::vector<Part> parts;
  std::vector<DistanceField> fields;
  std::vector<FieldProxy> proxies;
  std::vector<float> glass_iors;  ///< The refractive index of each table of rough glass.

  bool has_tree() const { return !parts.empty() || loose_shapes < std::ssize(shapes); }

  /// Whether the same BVH serves both layouts.
  bool has_same_bvh(const SceneLayout& other) const;
};

/// The sizes of a scene's geometry, counted without laying it out.
struct SceneStats {
  double spheres = 0;
  double parts = 0;
  double primitives = 0;  ///< The primitives in all BVHs.
  double emitters = 0;
  double model_bytes = 0;
  bool is_emissive = false;
  std::vector<const ModelMesh*> shared_meshes;  ///< The meshes to instance, sorted.
  std::vector<Diagnostic> notes;
  Diagnostic largest;  ///< A diagnostic at the object that adds the most.
};

// These throw InputError if a model or a distance function is faulty, or if the objects are too many.
SceneStats collect_stats(const Scene& scene);
SceneLayout lay_out(const Scene& scene, const SceneStats& stats, Vec3d origin);

}  // namespace warpglass::raytracer
