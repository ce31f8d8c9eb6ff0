#pragma once

#include <vector>

#include "compute/core/math/vec.hpp"

namespace warpglass {

/// A plane region: the points that its rings wind around. Holes run clockwise, and all else anticlockwise.
struct Outline {
  using Ring = std::vector<Vec3d>;  ///< Its last corner joins its first. Each has z = 0.

  std::vector<Ring> rings;

  /// Adds a ring in whichever direction it was given. One without area is left out.
  void add(Ring ring, bool is_hole = false);

  bool contains(Vec3d point) const;
  double area() const;
  double perimeter() const;
  std::size_t corners() const;
  std::size_t bytes() const { return sizeof(Vec3d) * corners(); }

  template <class Visit>
  void for_each_edge(const Visit& visit) const {
    for (const Ring& ring : rings) {
      for (std::size_t i = 0; i < ring.size(); ++i) {
        visit(ring[i], ring[(i + 1) % ring.size()]);
      }
    }
  }

  /// The region as trapezoids, each of four corners.
  std::vector<Vec3d> trapezoids() const;
};

}  // namespace warpglass
