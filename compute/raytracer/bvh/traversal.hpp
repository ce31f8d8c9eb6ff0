#pragma once

// One ray's traversal of a TwoLevelBvh, in small steps, so that a warp can keep its lanes converged and
// refill them. A node is 80 bytes and about 210 instructions; a triangle is 48 bytes and about 60.

#include "compute/raytracer/bvh/node.hpp"
#include "compute/raytracer/scene/scene_data.hpp"

namespace warpglass::raytracer {

/// ab − cd by Kahan's FMA method, which has the exact sign and is accurate to about an ulp.
WG_HOST_DEVICE inline float difference_of_products(float a, float b, float c, float d) {
#ifdef __CUDA_ARCH__
  const float product = __fmul_rn(c, d);
  return __fadd_rn(__fmaf_rn(a, b, -product), __fmaf_rn(-c, d, product));
#else
  return static_cast<float>(double{a} * b - double{c} * d);
#endif
}

/// The bias in each axis's decoded bytes, since they are only placed in a float's mantissa.
inline constexpr float x_bias = 32768;
inline constexpr float yz_bias = 65536;

/// Decodes three quantized planes into biased floats. Integer conversions would take four times as long. Byte
/// permutations and dp4a run on different units, so they share the work.
template <int byte>
WG_HOST_DEVICE Vec3 biased_bytes(Vector3<std::uint32_t> words, [[maybe_unused]] std::uint32_t bias_bits) {
#ifdef __CUDA_ARCH__
  return {__uint_as_float(__byte_perm(words.x, bias_bits, 0x7404 | byte << 4)),
          __uint_as_float(__dp4a(words.y, 128U << 8 * byte, bias_bits)),
          __uint_as_float(__dp4a(words.z, 128U << 8 * byte, bias_bits))};
#else
  const auto part = [](std::uint32_t word) { return static_cast<float>(word >> 8 * byte & 0xffU); };
  return {x_bias + part(words.x), yz_bias + part(words.y), yz_bias + part(words.z)};
#endif
}

/// A saturating FMA: a × b + c, clamped to [0, 1]. nvcc would spend a second instruction on the clamp.
WG_HOST_DEVICE inline Vec3 saturated_product(Vec3 a, Vec3 b, Vec3 c) {
  Vec3 result;
  WG_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
#ifdef __CUDA_ARCH__
    asm("fma.rn.ftz.sat.f32 %0, %1, %2, %3;" : "=f"(result[axis]) : "f"(a[axis]), "f"(b[axis]), "f"(c[axis]));
#else
    result[axis] = clamped(a[axis] * b[axis] + c[axis], 0.0F, 1.0F);
#endif
  }
  return result;
}

/// The slab test: negative if a ray is inside all three slabs at once.
WG_HOST_DEVICE inline float gap_between(Vec3 enters, Vec3 leaves) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  // Non-negative floats order as their bit patterns do, and Hopper has a three-way integer minimum and
  // maximum.
  const auto whole = [](float value) { return __float_as_int(value); };
  return __int_as_float(__vimax3_s32(whole(enters.x), whole(enters.y), whole(enters.z))) -
         __int_as_float(__vimin3_s32(whole(leaves.x), whole(leaves.y), whole(leaves.z)));
#else
  return std::fmax(std::fmax(enters.x, enters.y), enters.z) -
         std::fmin(std::fmin(leaves.x, leaves.y), leaves.z);
#endif
}

/// A traversal stack entry: the sibling nodes that a ray has yet to visit.
struct alignas(8) NodeGroup {
  int first;
  /// The bits in `node_bits` are the pending nodes, nearest highest. Three bits lower are all the slots that
  /// are nodes.
  std::uint32_t bits;
};

/// Room for both levels of the BVH, and for the state that a ray saves while it is inside an instance.
using TraversalStack = std::array<NodeGroup, 2 * deepest_tree + 4>;

/// With `mixed` off it handles opaque triangles only. With `any` on it is an any-hit traversal, for shadow
/// rays.
template <bool mixed, bool any>
class Traversal {
 public:
  Hit hit;

  /// Starts a ray. Returns false if the BVH is empty.
  WG_HOST_DEVICE bool begin(const SceneData& scene_data, const TwoLevelBvh& bvh, const Ray& ray) {
    start(bvh, ray, scene_data.nearest_loose(ray));
    return bvh.top.nodes != nullptr && ray.limit > 0 && !(any && hit.found());
  }

  /// Follows `begin` in a BVH of triangles alone: visits the root, and tests its own triangles. Returns
  /// whether any `children` remain.
  WG_HOST_DEVICE bool visit_root(const SceneData& scene_data, const TwoLevelBvh& bvh, NodeGroup& children) {
    const Node root = tree_.nodes[0];
    take_children(root, bvh.bias_bits);
    while (has_primitives() && !(any && hit.found())) {
      test_triangle(scene_data, next_primitive());
    }
    children = group_;
    return (group_.bits & node_bits) != 0 && !(any && hit.found());
  }

  /// Goes on from `visit_root`, looking only for hits within the ray's limit.
  WG_HOST_DEVICE void resume(const TwoLevelBvh& bvh, const Ray& ray, NodeGroup children) {
    start(bvh, ray, {.distance = ray.limit});
    group_ = children;
  }

  WG_HOST_DEVICE bool has_primitives() const { return pending_ != 0; }

  /// Visits the next node. Call it only while no primitives are pending.
  WG_HOST_DEVICE void visit_node(const TwoLevelBvh& bvh, TraversalStack& stack) {
    const int bit = highest_bit(group_.bits & node_bits);
    group_.bits ^= 1U << bit;
    const std::uint32_t earlier_slots = (1U << (bit ^ octant_ ^ 3)) - 1;
    const Node node = tree_.nodes[group_.first + bits_set(group_.bits & earlier_slots & node_bits >> 3)];
    if ((group_.bits & node_bits) != 0) {
      stack[depth_++] = group_;
    }
    take_children(node, bvh.bias_bits);
  }

  WG_HOST_DEVICE void test_primitive(const SceneData& scene_data, const TwoLevelBvh& bvh,
                                     TraversalStack& stack) {
    const Primitive primitive = next_primitive();
    if (!mixed || primitive.kind == Primitive::Kind::triangle) {
      test_triangle(scene_data, primitive);
    } else if (primitive.kind == Primitive::Kind::sphere) {
      const float distance = intersect({primitive.a, primitive.b.x}, ray_, primitive.index == ray_.from);
      if (distance < hit.distance) {
        record(distance, Hit::shape, primitive.index, {});
      }
    } else {
      stack[depth_++] = group_;
      stack[depth_++] = {first_primitive_, pending_};
      stack[depth_++] = {0, contents_};
      floor_ = depth_;
      owner_ = primitive.owner;
      const BvhInstance& placement = bvh.placements[primitive.index];
      enter(placement.tree, placement.to_local.point(ray_.origin), placement.to_local.vector(ray_.direction));
    }
  }

  /// Pops the stack if nothing is pending. Returns false when the traversal is over.
  WG_HOST_DEVICE bool go_on(const TwoLevelBvh& bvh, const TraversalStack& stack) {
    if (any && hit.found()) {
      return false;
    }
    if (mixed && is_between_groups() && depth_ == floor_) {
      enter(bvh.top, ray_.origin, ray_.direction);
      floor_ = -1;
      contents_ = stack[--depth_].bits;
      first_primitive_ = stack[--depth_].first;
      pending_ = stack[depth_].bits;
      group_ = stack[--depth_];
    }
    if (is_between_groups()) {
      if (depth_ == 0) {
        return false;
      }
      group_ = stack[--depth_];
    }
    return true;
  }

  /// Does at most one node and two primitives, so that no lane stalls its warp for long.
  WG_HOST_DEVICE bool step(const SceneData& scene_data, const TwoLevelBvh& bvh, TraversalStack& stack) {
    if (!has_primitives()) {
      visit_node(bvh, stack);
    }
    for (int tested = 0; tested < 2 && has_primitives(); ++tested) {
      test_primitive(scene_data, bvh, stack);
    }
    return go_on(bvh, stack);
  }

 private:
  WG_HOST_DEVICE void start(const TwoLevelBvh& bvh, const Ray& ray, const Hit& nearest) {
    hit = nearest;
    ray_ = ray;
    measure_length();
    depth_ = 0;
    floor_ = -1;
    enter(bvh.top, ray.origin, ray.direction);
  }

  /// Makes the children that the ray crosses pending.
  WG_HOST_DEVICE void take_children(const Node& node, std::uint32_t bias_bits) {
    const std::uint32_t hits = children_crossed(node, bias_bits) & node.contents;
    group_ = {node.first_child, (nearest_first(hits) & node_bits) | (node.contents & node_bits) >> 3};
    first_primitive_ = node.first_primitive;
    contents_ = node.contents & primitive_bits;
    pending_ = hits & primitive_bits;
    ++hit.steps;
  }

  WG_HOST_DEVICE Primitive next_primitive() {
    const std::uint32_t lowest_bit = pending_ & (0 - pending_);
    pending_ ^= lowest_bit;
    ++hit.steps;
    return tree_.primitives[first_primitive_ + bits_set(contents_ & (lowest_bit - 1))];
  }

  WG_HOST_DEVICE bool is_between_groups() const { return pending_ == 0 && (group_.bits & node_bits) == 0; }

  /// Enters a tree. In an instance the direction is not renormalized, so that distances stay in world units.
  WG_HOST_DEVICE void enter(Tree tree, Vec3 origin, Vec3 direction) {
    const Vec3 unit = mixed ? normalized(direction) : direction;
    const Tangents across(unit);
    const float minimum = mixed ? 1e-10F * max_component(absolute(direction)) : 1e-10F;
    const auto inverse = [&](float part) { return 1 / (std::abs(part) > minimum ? part : minimum); };
    tree_ = tree;
    origin_ = origin;
    inverse_ = {inverse(direction.x), inverse(direction.y), inverse(direction.z)};
    right_ = across.first;
    up_ = across.second;
    ahead_ = mixed ? direction / dot(direction, direction) : direction;
    octant_ = (inverse_.x > 0 ? 4 : 0) | (inverse_.y > 0 ? 8 : 0) | (inverse_.z > 0 ? 16 : 0);
    group_ = {0, 1U << 31};
    pending_ = 0;
  }

  /// Reorders the slots front to back, by moving each one's bits to its index XOR the ray's octant.
  WG_HOST_DEVICE std::uint32_t nearest_first(std::uint32_t slots) const {
    slots = (slots << (octant_ & 4) & 0xf0f0f0f0U) | (slots >> (octant_ & 4) & 0x0f0f0f0fU);
#ifdef __CUDA_ARCH__
    return __byte_perm(slots, 0, 0x3210 ^ 0x1111 * (octant_ >> 3));
#else
    slots = (slots << (octant_ & 8) & 0xff00ff00U) | (slots >> (octant_ & 8) & 0x00ff00ffU);
    return slots << (octant_ & 16) | slots >> (octant_ & 16);
#endif
  }

  /// Tests the ray against all eight children. Returns all four bits of each slot that it hits.
  WG_HOST_DEVICE std::uint32_t children_crossed(const Node& node, std::uint32_t bias_bits) const {
    constexpr std::uint32_t upper = 0xffff0000U;
    // Distances are fractions of the ray's current length, so that the saturating FMA clamps them for free.
    const Vec3 rate = per_length_ * inverse_;
    const Vec3 offset = node.origin - origin_;
    const Vec3 step = rate * Vec3{float_of_bits(node.cells_xy & upper), float_of_bits(node.cells_xy << 16),
                                  float_of_bits(node.cells_z_and_largest & upper)};
    // The boxes are widened by more than the rounding here and in the triangle test, so traversal is
    // conservative.
    const float slack = 0x1p-21F * (std::abs(offset.x) + std::abs(offset.y) + std::abs(offset.z)) +
                        0x1p-6F * float_of_bits(node.cells_z_and_largest << 16);
    const Vec3 middle = offset * rate - Vec3{x_bias, yz_bias, yz_bias} * step;
    const Vec3 early = middle - slack * absolute(rate);
    const Vec3 late = middle + slack * absolute(rate);

    std::uint32_t signs = 0;
    WG_UNROLL
    for (int half = 1; half >= 0; --half) {
      Vector3<std::uint32_t> near;
      Vector3<std::uint32_t> far;
      WG_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        near[axis] = inverse_[axis] > 0 ? node.planes[axis].low[half] : node.planes[axis].high[half];
        far[axis] = inverse_[axis] > 0 ? node.planes[axis].high[half] : node.planes[axis].low[half];
      }
      const auto test = [&](auto byte) {
        const float gap = gap_between(saturated_product(biased_bytes<byte>(near, bias_bits), step, early),
                                      saturated_product(biased_bytes<byte>(far, bias_bits), step, late));
        signs = signs << 4 | bits_of_float(gap) >> 28;
      };
      test(std::integral_constant<int, 3>{});
      test(std::integral_constant<int, 2>{});
      test(std::integral_constant<int, 1>{});
      test(std::integral_constant<int, 0>{});
    }
    return ((signs & node_bits) >> 3) * 15;
  }

  /// The watertight test of Woop, Benthin and Wald (2013): a vertex is projected along the ray in the same
  /// way for every triangle that shares it, and the sign of each edge function is exact.
  WG_HOST_DEVICE void test_triangle(const SceneData& scene_data, const Primitive& triangle) {
    const Vec3 a = triangle.a - origin_;
    const Vec3 b = triangle.b - origin_;
    const Vec3 c = triangle.c - origin_;
    const Vec3 x{fma_dot(a, right_), fma_dot(b, right_), fma_dot(c, right_)};
    const Vec3 y{fma_dot(a, up_), fma_dot(b, up_), fma_dot(c, up_)};
    const Vec3 areas{difference_of_products(x.y, y.z, y.y, x.z), difference_of_products(x.z, y.x, y.z, x.x),
                     difference_of_products(x.x, y.y, y.x, x.y)};
    if ((std::fmin(std::fmin(areas.x, areas.y), areas.z) < 0) ==
        (std::fmax(std::fmax(areas.x, areas.y), areas.z) > 0)) {
      return;
    }
    const Vec3 weights = areas / (areas.x + areas.y + areas.z);
    const float distance = dot(weights.x * a + weights.y * b + weights.z * c, ahead_);
    const int owner = mixed && floor_ >= 0 ? owner_ : triangle.owner;
    if (distance > 0 && distance < hit.distance &&
        (!mixed || !scene_data.has_cutouts ||
         scene_data.stops(ray_.direction, owner, triangle.index, weights.y, weights.z))) {
      record(distance, owner, triangle.index, {weights.y, weights.z, 0});
    }
  }

  WG_HOST_DEVICE void record(float distance, int owner, int index, Vec3 where) {
    hit = {where, distance, owner, index, hit.steps};
    measure_length();
  }

  WG_HOST_DEVICE void measure_length() { per_length_ = 1 / clamped(hit.distance, 1e-9F, 1e14F); }

  Ray ray_;
  Tree tree_;
  Vec3 origin_;
  Vec3 inverse_;
  float per_length_ = 0;
  Vec3 right_;
  Vec3 up_;
  Vec3 ahead_;
  int octant_ = 0;  ///< The ray's octant, as a bit position.

  NodeGroup group_{};
  int first_primitive_ = 0;
  std::uint32_t contents_ = 0;
  std::uint32_t pending_ = 0;
  int depth_ = 0;
  int floor_ = -1;  ///< The stack depth at which it entered its current instance.
  int owner_ = 0;
};

template <bool mixed, bool any>
WG_HOST_DEVICE Hit traverse(const SceneData& scene_data, const TwoLevelBvh& bvh, const Ray& ray,
                            TraversalStack& stack) {
  Traversal<mixed, any> traversal;
  for (bool busy = traversal.begin(scene_data, bvh, ray); busy;) {
    busy = traversal.step(scene_data, bvh, stack);
  }
  return traversal.hit;
}

}  // namespace warpglass::raytracer
