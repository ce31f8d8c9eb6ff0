#pragma once

#include "compute/cloth/physics/forces.hpp"

namespace warpglass::cloth {

/// CCD against an analytic collider: when a node that starts at `from`, relative to the collider, first comes
/// within `room` of it.
WG_HOST_DEVICE inline double time_to_reach(const Collider& shape, Vec3d from, Vec3d travel, double radius,
                                           double room) {
  if (shape.radius == 0) {
    const double closing = -dot(travel, shape.plane_normal);
    return closing > 0 ? (dot(from, shape.plane_normal) - room) / closing : 1;
  }
  const double closing = -dot(from, travel);
  const double spare = dot(from, from) - square(radius + room);
  const double discriminant = square(closing) - dot(travel, travel) * spare;
  return closing > 0 && discriminant > 0 ? spare / (closing + std::sqrt(discriminant)) : 1;
}

/// The radius that nodes stay outside. It exceeds a sphere's own, so that the triangles between them stay
/// outside too.
WG_HOST_DEVICE inline double hard_radius(const Collider& shape, double reach) {
  return shape.radius > 0 ? std::sqrt(square(shape.radius) + square(reach)) : 0;
}

WG_HOST_DEVICE inline Separation separation_from(const Collider& shape, double radius, Vec3d offset) {
  return Collider{{}, shape.plane_normal, radius}.separation(offset, 0, 0);
}

}  // namespace warpglass::cloth
