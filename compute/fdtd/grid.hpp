#pragma once

#include <cstddef>

#include "compute/core/vec.hpp"

namespace warpglass::fdtd {

inline constexpr double light_speed = 299'792'458;
inline constexpr double vacuum_impedance = 376.730313668;
inline constexpr double vacuum_permittivity = 1 / (vacuum_impedance * light_speed);

/// Cells that a GPU thread updates together.
inline constexpr int cells_per_thread = 4;

/// The same for the CPU. Rows are padded to a multiple of it.
inline constexpr int cells_per_vector = 8;

/// The Yee lattice. Node (i, j, k) owns the three E edges that leave it and the three H faces that they
/// bound.
///
/// Every axis wraps around, so the updates have no boundary cases. A metal wall is one plane of
/// conducting edges at node 0, which closes both ends of its axis; absorbing layers end in the same wall.
struct Grid {
  Vec3i cells;   ///< With the absorbing layers.
  Vec3i layers;  ///< At the low end of each axis.
  Vector3<bool> periodic;
  int pitch = 0;  ///< The padded length of a row along z.
  double cell = 0;
  double time_step = 0;
  Vec3i extra_layers;      ///< How many more the high end has.
  Vec3d stretch{1, 1, 1};  ///< A cell's sides, in units of `cell`.
  Vec3d center;            ///< Of the space between the layers, in metres.
  bool flat = false;       ///< One cell thick along z, and so stored with rows along y.

  WG_HOST_DEVICE std::size_t index(Vec3i node) const {
    return flat ? static_cast<std::size_t>(node.x) * pitch + node.y
                : (static_cast<std::size_t>(node.x) * cells.y + node.y) * pitch + node.z;
  }

  /// Which of the storage's axes an axis is. The update kernels know only those.
  WG_HOST_DEVICE int slot(int axis) const { return flat ? (axis + 1) % 3 : axis; }

  template <class T>
  Vector3<T> to_slots(Vector3<T> vector) const {
    return flat ? Vector3<T>{vector.z, vector.x, vector.y} : vector;
  }

  /// The same grid, in the storage's axes.
  Grid as_stored() const {
    return {to_slots(cells), to_slots(layers),       to_slots(periodic), pitch,           cell,
            time_step,       to_slots(extra_layers), to_slots(stretch),  to_slots(center)};
  }

  /// `direction` is 1 or -1.
  WG_HOST_DEVICE Vec3i neighbor(Vec3i node, int axis, int direction) const {
    const int moved = node[axis] + direction;
    node[axis] = moved < 0 ? cells[axis] - 1 : (moved == cells[axis] ? 0 : moved);
    return node;
  }

  WG_HOST_DEVICE Vec3i high_layers() const { return layers + extra_layers; }
  WG_HOST_DEVICE Vec3i interior() const { return cells - layers - high_layers(); }
  std::size_t stored() const { return static_cast<std::size_t>(cells.x) * (flat ? 1 : cells.y) * pitch; }
  bool cubic() const { return stretch == Vec3d{1, 1, 1}; }
  Vec3d sides() const { return cell * stretch; }
  double cell_volume() const { return sides().x * sides().y * sides().z; }
  double count() const { return 1.0 * cells.x * cells.y * cells.z; }

  /// From metres to cells from node 0, and back.
  Vec3d to_cells(Vec3d position) const {
    return (position - center) * Vec3d{1 / sides().x, 1 / sides().y, 1 / sides().z} + middle();
  }
  Vec3d to_metres(Vec3d place) const { return center + sides() * (place - middle()); }
  Vec3d middle() const { return 0.5 * (cells - extra_layers).as<double>(); }

  /// A component is stored times its edge's stretch, which keeps a curl a plain difference. This scales that
  /// curl.
  double curl_scale(int axis) const { return square(stretch[axis]) / (stretch.x * stretch.y * stretch.z); }
};

/// Some planes across x, in a row that may wrap past the grid's end. The default is all of any grid's.
struct Planes {
  static constexpr int endless = 1 << 30;

  int first = 0;
  int count = endless;
  int period = endless;

  WG_HOST_DEVICE int local(int x) const { return x < first ? x - first + period : x - first; }
  WG_HOST_DEVICE int global(int plane) const { return first + plane - (first + plane < period ? 0 : period); }
  WG_HOST_DEVICE bool has(int x) const { return local(x) < count; }
  WG_HOST_DEVICE Vec3i local(Vec3i node) const { return {local(node.x), node.y, node.z}; }
  bool is_part() const { return period != endless; }

  /// `offset` may be negative.
  Planes from(int offset, int planes) const { return {(first + offset + period) % period, planes, period}; }

  /// The grid that they make by themselves, which wraps from their last to their first.
  Grid cut(Grid grid) const {
    if (is_part()) {
      grid.cells.x = count;
      grid.periodic.x = true;
    }
    return grid;
  }
};

/// Components 0 to 2 are E, and 3 to 5 are H.
inline constexpr int field_components = 6;

/// Where a component sits, in cells from its node.
WG_HOST_DEVICE inline Vec3 stagger(int component) {
  const Vec3 along = 0.5F * unit_vector<float>(component % 3);
  return component < 3 ? along : Vec3{0.5F, 0.5F, 0.5F} - along;
}

/// Calls `visit(node, weight)` for the samples of a component around a place, with trilinear weights.
template <class Visit>
WG_HOST_DEVICE void for_each_corner(const Grid& grid, int component, Vec3 place, const Visit& visit) {
  Vec3i low;
  Vec3i high;
  Vec3 share;
  WG_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const int count = grid.cells[axis];
    const float shifted = clamped(place[axis], 0.0F, static_cast<float>(count)) - stagger(component)[axis];
    const int below = static_cast<int>(std::floor(shifted));
    share[axis] = shifted - static_cast<float>(below);

    // Half a cell from a wall, the mirror image of a sample is the sample itself.
    const bool mirrored = !grid.periodic[axis] && stagger(component)[axis] > 0;
    low[axis] = mirrored ? clamped(below, 0, count - 1) : (below + count) % count;
    high[axis] = mirrored ? clamped(below + 1, 0, count - 1) : (below + 1 + count) % count;
  }
  for (int corner = 0; corner < 8; ++corner) {
    const bool x = (corner & 1) != 0;
    const bool y = (corner & 2) != 0;
    const bool z = (corner & 4) != 0;
    const float weight =
        (x ? share.x : 1 - share.x) * (y ? share.y : 1 - share.y) * (z ? share.z : 1 - share.z);
    if (weight > 0) {
      visit(Vec3i{x ? high.x : low.x, y ? high.y : low.y, z ? high.z : low.z}, weight);
    }
  }
}

}  // namespace warpglass::fdtd
