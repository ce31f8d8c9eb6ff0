#pragma once

#include <limits>

#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// A point of an object's surface where the normal lies along an axis, and the materials really change.
struct Interface {
  static constexpr double none = std::numeric_limits<double>::infinity();

  int object = 0;
  int axis = 0;
  Vec3d point;
  bool is_flat = false;  ///< Whether a whole face lies in its plane.
  bool of_metal = false;
  bool touches_object = false;  ///< Whether both sides are objects, rather than one the background.

  /// For metal: the distance to the metal that it faces, up the axis or down it, and that metal's object or
  /// -1.
  double gap = none;
  int facing = -1;

  /// For a dielectric: how far the object's own material goes, up the axis or down it.
  double layer = none;
  /// For a polygon: its width there, and on a flat side the bounds of the edge that the point is beside.
  double width = 0;
  Bounds<double> rim;
};

/// Probes the model as it is drawn, with short lines through the objects' faces inside a region. Gaps and
/// layers wider than `reach` are not seen. A wall that neither absorbs nor repeats counts as metal.
std::vector<Interface> find_interfaces(const FieldModel& model, const Bounds<double>& region, double reach);

}  // namespace warpglass::fdtd
