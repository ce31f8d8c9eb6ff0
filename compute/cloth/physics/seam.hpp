#pragma once

#include <array>

#include "compute/core/math/vec.hpp"

namespace warpglass::cloth {

/// A spring on a weighted sum of positions, whose weights add up to 0. Its Hessian is constant. A stitch is
/// one, and so is the bending across a seam.
struct SeamSpring {
  static constexpr int size = 6;

  std::array<int, size> nodes{};
  std::array<double, size> weights{};
  double stiffness = 0;
  Vec3d opening;  ///< The sum at the start, which sewing takes to 0.

  WG_HOST_DEVICE Vec3d sum(const Vec3d* places) const {
    Vec3d total;
    for (int k = 1; k < size; ++k) {
      total += weights[k] * (places[nodes[k]] - places[nodes[0]]);
    }
    return total;
  }
};

/// The start of a run, in which seams close and a mesh shrinks to its pattern.
struct Sewing {
  double time = 0;
  bool is_weightless = false;

  /// The fraction that is left to do. It falls smoothly from 1 to 0.
  WG_HOST_DEVICE double slack(double now) const {
    const double done = now < time ? now / time : 1;
    return 1 - square(done) * (3 - 2 * done);
  }

  WG_HOST_DEVICE bool suspends_gravity(double now) const { return is_weightless && now <= time; }
};

}  // namespace warpglass::cloth
