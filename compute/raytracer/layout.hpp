#pragma once

// A scene's objects and materials on the host, with each copy in its place.

#include <memory>
#include <vector>

#include "compute/core/scene.hpp"
#include "compute/raytracer/field/march.hpp"
#include "compute/raytracer/field/program.hpp"
#include "compute/raytracer/scenery.hpp"

namespace warpglass::raytracer {

struct Part {
  const ModelMesh* mesh = nullptr;
  Affine<float> to_world;
  int material = 0;
  int object = 0;
  bool is_shared =
      false;  ///< It refers to its mesh's own tree, instead of adding its triangles to the top one.
  bool has_own_look = true;  ///< The scene has not replaced its material, so its vertex colours count.
};

struct Field {
  FieldProgram program;
  FieldFrame frame;
  FieldLook look;
};

struct MapUse {
  const Image* image;
  TextureUse use;
  bool is_srgb;
};

struct Layout {
  Vec3d origin;  ///< The point of the scene that all of this is measured from.
  std::vector<std::shared_ptr<const Model>> models;
  std::vector<Material> materials;
  std::vector<MapUse> maps;

  std::vector<Shape> shapes;  ///< Planes, and then spheres.
  int loose_shapes = 0;       ///< Those that stay out of the BVH.
  std::vector<int> shape_objects;
  std::vector<Vec3> shape_colors;  ///< May be empty.
  std::vector<Part> parts;
  std::vector<Field> fields;

  bool has_tree() const { return !parts.empty() || loose_shapes < std::ssize(shapes); }

  /// Whether one BVH serves both.
  bool has_same_forest(const Layout& other) const;
};

/// How much a scene's objects come to, found without laying them out.
struct Census {
  double spheres = 0;
  double parts = 0;
  double primitives = 0;  ///< In all trees.
  double emitters = 0;
  double model_bytes = 0;
  bool glows = false;
  std::vector<const ModelMesh*> shared_meshes;  ///< Sorted.
  std::vector<Problem> notes;
  Problem largest;  ///< At the object that adds the most.
};

// These throw InputError if a model or a distance function is faulty, or if the objects are too many.
Census take_census(const Scene& scene);
Layout lay_out(const Scene& scene, const Census& census, Vec3d origin);

}  // namespace warpglass::raytracer
