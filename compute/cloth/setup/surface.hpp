#pragma once

#include <optional>

#include "compute/cloth/setup/box_tree.hpp"
#include "compute/cloth/setup/layout.hpp"

namespace warpglass::cloth {

/// One part's faces at their start positions, for closest-point and inside queries.
class Surface {
 public:
  struct Nearest {
    int face = 0;
    ClosestPoints<double> points;  ///< The query point comes first, and then the face's corners.
  };

  /// The layout must outlive this, and the part must not move meanwhile.
  Surface(const MeshLayout& layout, int part);

  const Bounds<double>& bounds() const { return tree_.box(1); }

  Nearest nearest(Vec3d point) const;

  /// The generalized winding number: 1 inside a closed surface that faces outward, and 0 outside it. Far
  /// patches count as dipoles (Barill and others, 2018).
  double winding_number(Vec3d point) const;

 private:
  std::array<Vec3d, 3> corners(int item) const;

  const MeshLayout& layout_;
  std::span<const Face> faces_;
  BoxTree tree_;
  std::vector<Vec3d> areas_;  ///< The vector area under each node of the tree.
};

inline Bounds<double> box_of_face(const std::vector<Vec3d>& places, Vec3i corners) {
  return Bounds<double>{}.with(places[corners.x]).with(places[corners.y]).with(places[corners.z]);
}

inline Vec3d normal_of_face(const std::vector<Vec3d>& places, Vec3i corners) {
  return normalized(cross(places[corners.y] - places[corners.x], places[corners.z] - places[corners.x]));
}

inline Vec3d center_of_face(const std::vector<Vec3d>& places, Vec3i corners) {
  return (places[corners.x] + places[corners.y] + places[corners.z]) / 3;
}

}  // namespace warpglass::cloth
