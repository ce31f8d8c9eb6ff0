#pragma once

// The vertex-triangle and edge-edge pairs of two faces.

#include "compute/cloth/solver/solver_state.hpp"
#include "compute/cloth/solver/world.hpp"

namespace warpglass::cloth {

/// Two faces have 15 pairs of features: three vertices of each against the other, and 3 × 3 edges.
inline constexpr int feature_pairs = 16;

WG_STEP PairKind kind_of(int feature) {
  return feature < 6 ? PairKind::vertex_triangle : PairKind::edge_edge;
}

WG_STEP std::array<int, 4> nodes_of(int feature, const Vec3i a, const Vec3i b) {
  if (feature < 6) {
    return feature < 3 ? std::array<int, 4>{a[feature], b.x, b.y, b.z}
                       : std::array<int, 4>{b[feature - 3], a.x, a.y, a.z};
  }
  const int first = (feature - 6) / 3;
  const int second = (feature - 6) % 3;
  return {a[first], a[(first + 1) % 3], b[second], b[(second + 1) % 3]};
}

/// A bit for each of a's corners that b has too.
WG_STEP unsigned shared_corners(Vec3i a, Vec3i b) {
  const auto has = [&](int node) { return node == b.x || node == b.y || node == b.z ? 1U : 0U; };
  return has(a.x) | has(a.y) << 1U | has(a.z) << 2U;
}

/// A bit for each pair of features that the faces own (as representative triangles), and that shares no node.
WG_STEP unsigned separate_features(const Face& a, const Face& b) {
  unsigned features = (a.owned_corners & ~shared_corners(a.corners, b.corners)) |
                      (b.owned_corners & ~shared_corners(b.corners, a.corners)) << 3U;
  WG_UNROLL
  for (int k = 0; k < 3; ++k) {
    const Vec3i edge{a.corners[k], a.corners[(k + 1) % 3], -1};
    const unsigned shared = shared_corners(b.corners, edge);
    const unsigned touching = shared | shared >> 1U | shared << 2U;
    features |= (a.owned_edges >> k & 1U) != 0 ? (b.owned_edges & ~touching) << (6 + 3 * k) : 0;
  }
  return features;
}

/// Whether both of a pair's features have a node on a seam.
WG_STEP bool spans_seam(PairKind kind, const std::array<int, 4>& nodes, const std::uint8_t* is_on_seam) {
  const bool second = is_on_seam[nodes[1]] != 0;
  return (is_on_seam[nodes[0]] != 0 || (second && kind == PairKind::edge_edge)) &&
         (is_on_seam[nodes[2]] != 0 || is_on_seam[nodes[3]] != 0 ||
          (second && kind == PairKind::vertex_triangle));
}

}  // namespace warpglass::cloth
