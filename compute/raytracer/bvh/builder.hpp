#pragma once

#include <vector>

#include "compute/core/device/buffer.hpp"
#include "compute/raytracer/bvh/widening.hpp"
#include "compute/raytracer/scene/scene_data.hpp"

namespace warpglass::raytracer {

/// Creates the BVH's primitives from meshes' triangles and from spheres.
struct MakePrimitives {
  struct Run {
    int first;  ///< The index of its first primitive.
    int owner;
  };

  const Instance* instances;
  const Run* runs;
  int run_count;
  /// Whether vertices are transformed to world space. Otherwise they stay in object space.
  bool in_world;
  int triangles;
  const Shape* shapes;
  int first_sphere;
  Primitive* primitives;

  WG_HOST_DEVICE void operator()(int place) const {
    if (place >= triangles) {
      const int index = first_sphere + place - triangles;
      primitives[place] = {.a = shapes[index].point,
                           .index = index,
                           .b = {shapes[index].radius, 0, 0},
                           .kind = Primitive::Kind::sphere};
      return;
    }
    int run = 0;
    for (int left = run_count; left > 1; left -= left / 2) {
      run += runs[run + left / 2].first <= place ? left / 2 : 0;
    }
    const Instance& instance = instances[runs[run].owner];
    const int index = place - runs[run].first;
    const auto corner = [&](int which) {
      const Vec3 position = instance.vertices[instance.triangles[index][which]].position;
      return in_world ? instance.to_world.point(position) : position;
    };
    primitives[place] = {corner(0), index, corner(1), runs[run].owner, corner(2)};
  }
};

/// One BVH, built on the back end that holds it.
class BuiltTree {
 public:
  /// The peak memory of a build for each primitive, including its input.
  static constexpr double peak_bytes =
      2 * sizeof(Primitive) + sizeof(Branch) + 1.5 * sizeof(Node) + sizeof(int);

  BuiltTree() = default;
  BuiltTree(Queue& queue, const Buffer<Primitive>& primitives, const Bounds<float>& bounds);

  Tree tree() const { return {nodes_.size() > 0 ? nodes_.data() : nullptr, primitives_.data()}; }
  std::size_t primitives() const { return primitives_.size(); }

 private:
  /// Collapses the binary tree to wide nodes. Returns false if it is too deep for the traversal stack.
  bool widen(Queue& queue, const BinaryTree& binary, int root);

  Buffer<Node> nodes_;
  Buffer<Primitive> primitives_;
};

// The steps that CUB does on a GPU.

/// A stable sort of the ids by their Morton codes. The codes are left in any order.
void sort_on_gpu(Queue& queue, Buffer<std::uint64_t>& codes, Buffer<int>& ids);

/// Stream compaction of the clusters that have not merged into another. `scratch` is kept between calls.
void compact_on_gpu(Queue& queue, const Cluster* from, int count, Cluster* to, Buffer<std::byte>& scratch);

}  // namespace warpglass::raytracer
