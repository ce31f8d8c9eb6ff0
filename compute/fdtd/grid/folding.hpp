#pragma once

#include "compute/fdtd/grid/grid.hpp"

namespace warpglass::fdtd {

/// Maps a model's grid to the one that is stepped. That keeps only the high side of each symmetry plane, and
/// has a ghost cell, which holds no field, behind each magnetic wall.
struct Folding {
  /// A place in the stepped grid, and the factor for a component's value there.
  struct Image {
    Vec3 place;
    float factor;
  };

  /// The sign of tangential E's image in the symmetry plane across each axis: 1 if the plane is magnetic,
  /// -1 if it is electric, and 0 without one.
  Vec3i parity;
  Vector3<bool> magnetic_low;
  Vector3<bool> magnetic_high;
  Vec3i shift;  ///< A node's number in the model's grid, less that in the stepped one.
  Vec3i last;   ///< The stepped grid's node on each high wall.

  /// The stepped grid's node on each low wall.
  WG_HOST_DEVICE Vec3i first() const { return magnetic_low.as<int>(); }

  bool is_identity() const { return parity == Vec3i{} && first() + magnetic_high.as<int>() == Vec3i{}; }

  /// How many copies of the stepped grid make up the model.
  int copies() const { return 1 << dot(parity, parity); }

  WG_HOST_DEVICE bool is_mirrored(int axis, float place) const {
    return parity[axis] != 0 && place < static_cast<float>(shift[axis] + first()[axis]);
  }

  WG_HOST_DEVICE Vec3 stepped(Vec3 place) const {
    WG_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const float moved = place[axis] - static_cast<float>(shift[axis]);
      place[axis] = is_mirrored(axis, place[axis]) ? static_cast<float>(2 * first()[axis]) - moved : moved;
    }
    return place;
  }

  WG_HOST_DEVICE Image image(int component, Vec3 place) const {
    Image found{stepped(place), 1};
    WG_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const bool staggered = is_staggered(component, axis);
      if (is_mirrored(axis, place[axis])) {
        found.factor *= static_cast<float>(staggered ? -parity[axis] : parity[axis]);
      }

      // A staggered component is odd about a magnetic wall, so it falls to 0 over the last half cell.
      const float margin = staggered ? 0.5F : 0;
      float& at = found.place[axis];
      if (const float room = at - 1; magnetic_low[axis] && room < margin) {
        found.factor *= staggered ? 2 * max(room, 0.0F) : 1;
        at = 1 + margin;
      }
      if (const float room = static_cast<float>(last[axis]) - at; magnetic_high[axis] && room < margin) {
        found.factor *= staggered ? 2 * max(room, 0.0F) : 1;
        at += room - margin;
      }
    }
    return found;
  }

  /// Whether a sample of the stepped grid, at a position in half cells, lies on the model's side of its
  /// walls.
  bool holds(Vec3i half_cells) const {
    return max_component(2 * first() - half_cells) <= 0 && max_component(half_cells - 2 * last) <= 0;
  }

  bool is_in_magnetic_wall(int axis, int half_cell) const {
    return (magnetic_low[axis] && half_cell == 2) || (magnetic_high[axis] && half_cell == 2 * last[axis]);
  }

  /// Whether a cell of the stepped grid is behind a magnetic wall.
  bool is_ghost(int axis, int cell) const {
    return (magnetic_low[axis] && cell == 0) || (magnetic_high[axis] && cell == last[axis]);
  }
};

}  // namespace warpglass::fdtd
