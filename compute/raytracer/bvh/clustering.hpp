#pragma once

// A binary BVH by parallel locally-ordered clustering (PLOC; Meister and Bittner, 2018): along a Morton
// curve, clusters that are each other's nearest neighbours merge, round after round.

#include "compute/raytracer/bvh/node.hpp"

namespace warpglass::raytracer {

/// A subtree that is still being clustered. Interior nodes are numbered after the primitives.
struct alignas(16) Cluster {
  Bounds<float> bounds;
  int id = 0;  ///< Its node, or a negative value once it has merged into another.
  int primitives = 0;
};

struct alignas(16) Branch {
  Bounds<float> bounds;
  int left = 0;
  int right = 0;

  /// The subtree's lowest SAH cost if it may take from 1 to 7 of a wide node's slots (Ylitie and others,
  /// 2017).
  std::array<float, node_width - 1> costs{};
  int primitives = 0;
};

/// The SAH cost of testing a primitive, relative to visiting a node.
inline constexpr float primitive_cost = 0.5F;

struct BinaryTree {
  const Primitive* primitives;
  int count;
  Branch* branches;

  WG_HOST_DEVICE Branch at(int id) const {
    if (id >= count) {
      return branches[id - count];
    }
    Branch leaf{.bounds = primitives[id].bounds(), .primitives = 1};
    WG_UNROLL
    for (float& cost : leaf.costs) {
      cost = primitive_cost * leaf.bounds.half_area();
    }
    return leaf;
  }
};

struct Split {
  float cost;
  int left_slots;
};

WG_HOST_DEVICE inline Split best_split(const Branch& left, const Branch& right, int slots) {
  Split best{left.costs[0] + right.costs[slots - 2], 1};
  for (int share = 2; share < slots; ++share) {
    if (const float cost = left.costs[share - 1] + right.costs[slots - share - 1]; cost < best.cost) {
      best = {cost, share};
    }
  }
  return best;
}

struct MortonCodes {
  const Primitive* primitives;
  Bounds<float> bounds;
  std::uint64_t* codes;
  int* ids;

  WG_HOST_DEVICE static std::uint64_t spread(std::uint64_t bits) {
    bits = (bits | bits << 32) & 0x001f00000000ffffULL;
    bits = (bits | bits << 16) & 0x001f0000ff0000ffULL;
    bits = (bits | bits << 8) & 0x100f00f00f00f00fULL;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3ULL;
    return (bits | bits << 2) & 0x1249249249249249ULL;
  }

  WG_HOST_DEVICE void operator()(int id) const {
    constexpr float cells = 0x1p21F - 1;
    const Vec3 share = (primitives[id].bounds().center() - bounds.low) / max_component(bounds.size());
    const auto bits = [&](int axis) {
      return spread(static_cast<std::uint32_t>(clamped(cells * share[axis], 0.0F, cells))) << axis;
    };
    codes[id] = bits(0) | bits(1) | bits(2);
    ids[id] = id;
  }
};

struct StartClusters {
  const Primitive* primitives;
  const int* ids;
  Cluster* clusters;

  WG_HOST_DEVICE void operator()(int place) const {
    clusters[place] = {primitives[ids[place]].bounds(), ids[place], 1};
  }
};

struct FindPartners {
  const Cluster* clusters;
  int count;
  int radius;  ///< The search radius. 0 pairs the clusters in order, which always halves their number.
  int* partners;

  WG_HOST_DEVICE void operator()(int place) const {
    const Bounds<float> own = clusters[place].bounds;
    int best = (place ^ 1) < count ? place ^ 1 : place;
    float minimum = 3e38F;
    for (int other = max(place - radius, 0); other <= min(place + radius, count - 1); ++other) {
      // Both clusters break a tie the same way, so that identical triangles pair off too.
      const float area = own.with(clusters[other].bounds).half_area();
      if (other != place && (area < minimum || (area == minimum && (other ^ place) < (best ^ place)))) {
        minimum = area;
        best = other;
      }
    }
    partners[place] = best;
  }
};

struct MergePartners {
  BinaryTree tree;
  const Cluster* clusters;
  const int* partners;
  Cluster* merged;
  int* branch_count;

  WG_HOST_DEVICE void operator()(int place) const {
    const int partner = partners[place];
    if (partner == place || partners[partner] != place) {
      merged[place] = clusters[place];
      return;
    }
    if (partner < place) {
      merged[place].id = -1;
      return;
    }
    const Branch left = tree.at(clusters[place].id);
    const Branch right = tree.at(clusters[partner].id);
    Branch branch{left.bounds.with(right.bounds),
                  clusters[place].id,
                  clusters[partner].id,
                  {},
                  left.primitives + right.primitives};
    const float area = branch.bounds.half_area();
    branch.costs[0] = branch.primitives <= max_leaf_primitives
                          ? primitive_cost * area * static_cast<float>(branch.primitives)
                          : area + best_split(left, right, node_width).cost;
    WG_UNROLL
    for (int slots = 2; slots < node_width; ++slots) {
      branch.costs[slots - 1] = min(best_split(left, right, slots).cost, branch.costs[slots - 2]);
    }
    const int number = add_atomically(*branch_count, 1);
    tree.branches[number] = branch;
    merged[place] = {branch.bounds, tree.count + number, branch.primitives};
  }
};

}  // namespace warpglass::raytracer
