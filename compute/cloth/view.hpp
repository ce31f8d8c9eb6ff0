#pragma once

#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/simulation.hpp"

namespace warpglass::cloth {

struct Plan;

/// A sphere around where the cloth is likely to go.
struct BoundingSphere {
  Vec3d center;
  double radius = 0;
  bool follow_cloth = false;  ///< Nothing stops it, so the camera must go along.
};

BoundingSphere scene_bounds(const Plan& plan);
MeshView mesh_view(const Entry& view, const BoundingSphere& bounds);

/// A drag orbits, a secondary drag pans, and a zoom moves nearer.
bool navigate(Scene& scene, const Gesture& gesture);

}  // namespace warpglass::cloth
