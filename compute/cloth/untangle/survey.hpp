#pragma once

#include "compute/cloth/setup/box_tree.hpp"
#include "compute/cloth/setup/layout.hpp"

namespace warpglass::cloth {

/// Two faces that touch or cross. The first is a body's.
struct Crossing {
  int first = 0;
  int second = 0;
};

/// A vertex-triangle or edge-edge pair that is close, but apart.
struct NearPair {
  static constexpr double touching_share = 0.2;  ///< A pair touches within this share of `wanted`.

  Crossing faces;
  PairKind kind = PairKind::vertex_triangle;
  std::array<int, 4> nodes{};
  std::array<float, 4> weights{};
  Vec3 direction;
  float distance = 0;
  float wanted = 0;  ///< The distance at which it would have no contact force.

  /// Whether it is so close that its contact would be stiff and slow to solve.
  bool is_touching() const { return distance < static_cast<float>(touching_share) * wanted; }
};

/// What crosses or comes close at the start positions.
struct Survey {
  /// Lists the pairs within `share` of their wanted distance, plus `margin`.
  Survey(const ClothSpec& spec, const MeshLayout& layout, double share, double margin);

  BoxTree tree;  ///< That of all the faces.
  std::vector<Crossing> crossings;
  std::vector<NearPair> near_pairs;
};

}  // namespace warpglass::cloth
