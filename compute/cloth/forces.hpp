#pragma once

#include "compute/cloth/matrix3.hpp"

namespace warpglass::cloth {

struct Forces {
  Vec3 gravity;
  float damping = 0;  ///< In 1/s.
};

/// Gravity, less drag in proportion to velocity.
WG_HOST_DEVICE inline Vec3 external_force(float mass, Vec3 velocity, const Forces& forces) {
  return mass * (forces.gravity - forces.damping * velocity);
}

struct Separation {
  double gap;
  Vec3d normal;
};

/// A sphere, or the space behind a plane if the radius is 0.
struct Collider {
  Vec3d point;
  Vec3d plane_normal;
  double radius = 0;
  float friction = 0;

  /// How far a vertex is from touching. It keeps half of the cloth's thickness away. It keeps a little
  /// further from a sphere, so that a triangle of circumradius `reach` stays outside along with its corners.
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

/// A force on a vertex, and its derivative against the vertex's velocity, negated.
struct Resistance {
  Vec3 force;
  Matrix3 slope;
};

/// A spring that pushes along the normal while a vertex is `depth` inside a collider's soft skin.
WG_HOST_DEVICE inline Resistance contact_spring(float depth, Vec3 normal, float stiffness, float time_step) {
  return {stiffness * depth * normal, outer(normal, stiffness * time_step * normal)};
}

/// Coulomb's law, as a drag that is renewed at each step so that its force is `limit` at the last speed.
/// Below `creep_speed` the drag stops growing, so a vertex that sticks still creeps, though slower than that.
WG_HOST_DEVICE inline Resistance friction(float limit, Vec3 normal, Vec3 velocity, float creep_speed) {
  const Vec3 slip = velocity - dot(velocity, normal) * normal;
  const float drag = limit / greater(length(slip), creep_speed);
  return {-drag * slip, drag * (scaled_identity(1) - outer(normal, normal))};
}

}  // namespace warpglass::cloth
