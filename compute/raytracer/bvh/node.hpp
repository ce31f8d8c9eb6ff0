#pragma once

// A compressed 8-wide BVH, after Ylitie, Karras and Laine (2017). Where theirs has a byte of offsets for each
// child, this has one word of fixed bit positions, so that a hit costs a single shift.

#include <array>
#include <cstdint>

#include "compute/raytracer/ray.hpp"

namespace warpglass::raytracer {

inline constexpr int node_width = 8;
inline constexpr int max_leaf_primitives = 3;
inline constexpr int deepest_tree = 30;

// `Node::contents` has four bits for each slot: three for its primitives, and the highest if it is an
// interior node.
inline constexpr std::uint32_t node_bits = 0x88888888U;
inline constexpr std::uint32_t primitive_bits = ~node_bits;

/// A wide node. A slot's index is the octant, about the centre, in which its child lies.
struct alignas(16) Node {
  Vec3 origin;
  std::uint32_t contents;
  std::uint32_t cells_xy;  ///< The quantization grid's steps, as the upper halves of floats.
  std::uint32_t cells_z_and_largest;
  int first_child;
  int first_primitive;

  /// The children's quantized bounds: for each axis, the low planes and then the high ones, a byte each.
  struct alignas(16) Planes {
    std::array<std::uint32_t, 2> low;
    std::array<std::uint32_t, 2> high;
  };
  std::array<Planes, 3> planes;
};
static_assert(sizeof(Node) == 80);

struct alignas(16) Primitive {
  // NOLINTNEXTLINE(performance-enum-size): it fills a word that is loaded whole
  enum class Kind : int { triangle, sphere, placement };

  Vec3 a;  ///< A triangle's first vertex, a sphere's centre, or an instance's low corner.
  int index = 0;
  Vec3 b;  ///< A triangle's second vertex, a sphere's radius in x, or an instance's high corner.
  int owner = 0;
  Vec3 c;
  Kind kind = Kind::triangle;

  WG_HOST_DEVICE Bounds<float> bounds() const {
    if (kind == Kind::sphere) {
      return Bounds<float>{a, a}.grown(b.x + 0x1p-22F * (b.x + max_component(absolute(a))));
    }
    return kind == Kind::placement ? Bounds<float>{a, b} : Bounds<float>{a, a}.with(b).with(c);
  }
};

struct Tree {
  const Node* nodes = nullptr;  ///< Null if the tree is empty.
  const Primitive* primitives = nullptr;
};

/// An instance of a mesh that has a bottom-level tree.
struct alignas(16) BvhInstance {
  Affine<float> to_local;
  Tree tree;
};

struct TwoLevelBvh {
  Tree top;
  const BvhInstance* placements = nullptr;
  bool is_mixed = false;  ///< Whether it holds anything but opaque triangles.

  /// The bits of 65536.0F, whose top byte alone makes 32768. It is passed as data because nvcc would reload a
  /// literal for each byte permutation.
  std::uint32_t bias_bits = 0x47800000U;
};

WG_HOST_DEVICE inline float float_of_bits(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __uint_as_float(bits);
#else
  return __builtin_bit_cast(float, bits);
#endif
}

WG_HOST_DEVICE inline std::uint32_t bits_of_float(float value) {
#ifdef __CUDA_ARCH__
  return __float_as_uint(value);
#else
  return __builtin_bit_cast(std::uint32_t, value);
#endif
}

WG_HOST_DEVICE inline int bits_set(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

WG_HOST_DEVICE inline int highest_bit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return 31 - __clz(static_cast<int>(bits));
#else
  return 31 - __builtin_clz(bits);
#endif
}

}  // namespace warpglass::raytracer
