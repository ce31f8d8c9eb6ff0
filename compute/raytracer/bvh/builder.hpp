#pragma once

#include <vector>

#include "compute/core/buffer.hpp"
#include "compute/raytracer/bvh/widening.hpp"
#include "compute/raytracer/scenery.hpp"

namespace warpglass::raytracer {

/// Meshes that go into a tree triangle by triangle, and spheres.
struct MakePrimitives {
  struct Run {
    int first;  ///< Its first primitive.
    int owner;
  };

  const Instance* instances;
  const Run* runs;
  int run_count;
  bool in_world;  ///< Otherwise the mesh is left where its file has it.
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

/// A tree, built on the back end that holds it.
class BuiltTree {
 public:
  /// For each primitive, at the peak of building, with the primitives that it is built from.
  static constexpr double peak_bytes =
      2 * sizeof(Primitive) + sizeof(Branch) + 1.5 * sizeof(Node) + sizeof(int);

  BuiltTree() = default;
  BuiltTree(Queue& queue, const Buffer<Primitive>& primitives, const Bounds<float>& bounds);

  Tree tree() const { return {nodes_.size() > 0 ? nodes_.data() : nullptr, primitives_.data()}; }
  std::size_t primitives() const { return primitives_.size(); }

 private:
  /// Returns false if the tree came out too deep for a walker's stack.
  bool widen(Queue& queue, const BinaryTree& binary, int root);

  Buffer<Node> nodes_;
  Buffer<Primitive> primitives_;
};

// The steps that CUB does on a GPU.

/// Stably, by their codes. The codes are left in any order.
void sort_on_gpu(Queue& queue, Buffer<std::uint64_t>& codes, Buffer<int>& ids);

/// Copies those that have not merged into another, in order. `scratch` is kept between calls.
void compact_on_gpu(Queue& queue, const Cluster* from, int count, Cluster* to, Buffer<std::byte>& scratch);

}  // namespace warpglass::raytracer
