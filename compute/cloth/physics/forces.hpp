#pragma once

#include "compute/core/math/vec.hpp"

namespace warpglass::cloth {

struct Forces {
  Vec3 gravity;
  float damping = 0;  ///< Mass-proportional damping, in 1/s.
};

/// Gravity, less drag in proportion to velocity.
WG_HOST_DEVICE inline Vec3 external_force(float mass, Vec3 velocity, const Forces& forces) {
  return mass * (forces.gravity - forces.damping * velocity);
}

struct Separation {
  double gap;
  Vec3d normal;
};

/// An analytic collider: a sphere, or the half-space behind a plane if the radius is 0.
struct Collider {
  Vec3d point;
  Vec3d plane_normal;
  double radius = 0;
  float friction = 0;

  /// A vertex's gap to the collider, less half the cloth's thickness. It keeps a little further from a
  /// sphere, so that a triangle of circumradius `reach` stays outside along with its corners.
  WG_HOST_DEVICE Separation separation(Vec3d place, double half_thickness, double reach) const {
    const Vec3d offset = place - point;
    if (radius == 0) {
      return {dot(offset, plane_normal) - half_thickness, plane_normal};
    }
    const double distance = length(offset);
    return {distance - std::sqrt(square(radius + half_thickness) + square(reach)),
            distance > 0 ? offset / distance : Vec3d{0, 1, 0}};
  }
};

}  // namespace warpglass::cloth
