#pragma once

#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/simulation.hpp"

namespace warpglass::cloth {

struct ClothSpec;

/// A sphere around where the cloth is likely to go.
struct BoundingSphere {
  Vec3d center;
  double radius = 0;
  /// Whether nothing stops the cloth's fall, so that the camera must follow it.
  bool follow_cloth = false;
};

BoundingSphere scene_bounds(const ClothSpec& spec);
MeshView mesh_view(const Entry& view, const BoundingSphere& bounds);

/// A drag orbits, a secondary drag pans, and a zoom moves nearer.
bool navigate(Scene& scene, const Gesture& gesture);

/// Undoes the zoom and the pan, so that the whole scene is in view.
void fit_view(Scene& scene);

}  // namespace warpglass::cloth
