#pragma once

// Shell bending by the mid-edge normal shape operator (Grinspun and others, 2006). For small deflections it
// is Morley's plate element, so it converges on any triangulation.
//
// Each dihedral angle is split into two bends, one for each triangle. A triangle's curvature is Σ bend ·
// length / area · n nᵀ over its three edges. The split is an unknown, which is solved so that the moments on
// both sides are equal. A fixed split would make an irregular mesh too stiff.

#include <array>

#include "compute/core/math/vec.hpp"

namespace warpglass::cloth {

/// One triangle's side of a hinge. Side s of hinge h keeps its bend at index 2h + s.
struct HingeSide {
  std::array<int, 2> others{};  ///< The indices of the triangle's other two bends.
  Vec3 coupling;                ///< The bending stiffness that maps its own bend and those two to its moment.

  WG_HOST_DEVICE float moment(float own, const float* bends) const {
    return dot(coupling, {own, bends[others[0]], bends[others[1]]});
  }
};

struct alignas(16) Hinge {
  std::array<int, 4> nodes{};  ///< The edge's tail and head, and the opposite vertex on each side.
  double rest_cosine = 1;
  double rest_sine = 0;
};

struct alignas(16) HingeSides {
  std::array<HingeSide, 2> sides;
  float share = 0.5F;  ///< The first side's initial fraction of the dihedral angle.
  /// The compliance of the split. It is 0 beside a clamp, where one side takes the whole angle.
  float compliance = 0;
};

/// A hinge's dihedral angle, from the edges that join its tail to its head and to its opposite vertices.
class Dihedral {
 public:
  WG_HOST_DEVICE Dihedral(Vec3d edge, Vec3d left, Vec3d right)
      : edge_(edge),
        left_(left),
        right_(right),
        left_normal_(cross(edge, left)),
        right_normal_(cross(right, edge)) {}

  /// The angle's cosine and sine, both times one positive factor.
  WG_HOST_DEVICE double cosine() const { return dot(left_normal_, right_normal_); }
  WG_HOST_DEVICE double sine() const { return dot(right_normal_, left_) * length(edge_); }

  WG_HOST_DEVICE float angle_from_rest(const Hinge& hinge) const {
    const double x = cosine() * hinge.rest_cosine + sine() * hinge.rest_sine;
    const double y = sine() * hinge.rest_cosine - cosine() * hinge.rest_sine;
    const double scale = 1 / max(std::abs(x) + std::abs(y), 1e-300);
    return std::atan2(static_cast<float>(scale * y), static_cast<float>(scale * x));
  }

  /// The angle's gradient with respect to each node's position.
  WG_HOST_DEVICE std::array<Vec3d, 4> slopes() const {
    // Guard against a degenerate triangle, which has no normal.
    const double span = max(dot(edge_, edge_), 1e-100);
    const double minimum = 1e-10 * square(span);
    const double size = std::sqrt(span);
    const Vec3d left = size / max(dot(left_normal_, left_normal_), minimum) * left_normal_;
    const Vec3d right = size / max(dot(right_normal_, right_normal_), minimum) * right_normal_;
    const Vec3d head = -(dot(left_, edge_) * left + dot(right_, edge_) * right) / span;
    return {-(head + left + right), head, left, right};
  }

 private:
  Vec3d edge_;
  Vec3d left_;
  Vec3d right_;
  Vec3d left_normal_;
  Vec3d right_normal_;
};

WG_HOST_DEVICE inline Dihedral dihedral_of(const Hinge& hinge, const Vec3d* places) {
  const Vec3d tail = places[hinge.nodes[0]];
  return {places[hinge.nodes[1]] - tail, places[hinge.nodes[2]] - tail, places[hinge.nodes[3]] - tail};
}

}  // namespace warpglass::cloth
