#pragma once

#include <optional>

#include "compute/core/design/shapes.hpp"

namespace warpglass {

/// Hides what is above a plane across an axis or, if flipped, what is below it.
struct CuttingPlane {
  int axis = 0;
  double position = 0;
  bool is_flipped = false;

  bool hides(Vec3d point) const { return (point[axis] - position) * (is_flipped ? -1 : 1) > 0; }
};

/// A line of sight of an orthographic view. It reaches both ways from its origin.
struct PickRay {
  Vec3d origin;
  Vec3d direction;       ///< A unit vector, away from the viewer.
  double tolerance = 0;  ///< How near a line or a corner must be, in metres.
  std::optional<CuttingPlane> cut;
};

struct PickHit {
  std::string item;
  Vec3d point;
};

/// The items on a ray, once each: symbols first, and then the rest from near to far.
std::vector<PickHit> pick_items(const SceneGeometry& geometry, const PickRay& ray);

/// A point to measure from: the nearest corner, end or centre within the tolerance, or else the first
/// surface.
std::optional<Vec3d> snap_point(const SceneGeometry& geometry, const PickRay& ray);

}  // namespace warpglass
