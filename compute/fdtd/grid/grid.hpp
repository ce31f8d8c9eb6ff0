#pragma once

#include <cstddef>

#include "compute/core/math/vec.hpp"

namespace warpglass::fdtd {

inline constexpr double light_speed = 299'792'458;
inline constexpr double vacuum_impedance = 376.730313668;
inline constexpr double vacuum_permittivity = 1 / (vacuum_impedance * light_speed);

/// Cells that a GPU thread updates together.
inline constexpr int cells_per_thread = 4;

/// Cells that a CPU vector updates together. Rows are padded to a multiple of this.
inline constexpr int cells_per_vector = 8;

/// The Yee grid. Node (i, j, k) owns the three E edges that leave it and the three H faces that they bound.
///
/// Every axis wraps around, so the updates have no boundary cases. A PEC wall is one plane of conducting
/// edges at node 0, which closes both ends of its axis. A PML ends in the same wall.
struct Grid {
  Vec3i cells;   ///< The cell counts, including the PML.
  Vec3i layers;  ///< The PML's thickness in cells, at the low end of each axis.
  Vector3<bool> periodic;
  int pitch = 0;  ///< The padded length of a row along z.
  double cell = 0;
  double time_step = 0;
  Vec3i extra_layers;      ///< How many more PML cells the high end has.
  Vec3d stretch{1, 1, 1};  ///< A cell's sides, in units of `cell`.
  Vec3d center;            ///< The centre of the region inside the PML, in metres.
  bool flat = false;       ///< Whether it is one cell thick along z, and so is stored with rows along y.

  WG_HOST_DEVICE std::size_t index(Vec3i node) const {
    return flat ? static_cast<std::size_t>(node.x) * pitch + node.y
                : (static_cast<std::size_t>(node.x) * cells.y + node.y) * pitch + node.z;
  }

  /// The storage axis for a model axis. The update kernels know only storage axes.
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

  /// The adjacent node along an axis, with wrapping. `direction` is 1 or -1.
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

  /// Convert between metres and cells from node 0.
  Vec3d to_cells(Vec3d position) const {
    return (position - center) * Vec3d{1 / sides().x, 1 / sides().y, 1 / sides().z} + middle();
  }
  Vec3d to_metres(Vec3d place) const { return center + sides() * (place - middle()); }
  Vec3d middle() const { return 0.5 * (cells - extra_layers).as<double>(); }

  /// The factor for a curl. Components are stored times their edge's stretch, which keeps the curl a plain
  /// difference.
  double curl_scale(int axis) const { return square(stretch[axis]) / (stretch.x * stretch.y * stretch.z); }
};

/// A range of x planes, which may wrap past the grid's end. The default is all the planes of any grid.
struct PlaneRange {
  static constexpr int endless = 1 << 30;

  int first = 0;
  int count = endless;
  int period = endless;

  WG_HOST_DEVICE int local(int x) const { return x < first ? x - first + period : x - first; }
  WG_HOST_DEVICE int global(int plane) const { return first + plane - (first + plane < period ? 0 : period); }
  WG_HOST_DEVICE bool has(int x) const { return local(x) < count; }
  WG_HOST_DEVICE Vec3i local(Vec3i node) const { return {local(node.x), node.y, node.z}; }
  bool is_part() const { return period != endless; }

  /// The range that starts `offset` planes later. `offset` may be negative.
  PlaneRange from(int offset, int planes) const {
    return {(first + offset + period) % period, planes, period};
  }

  /// The grid of these planes alone, which wraps from their last to their first.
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

/// A component's Yee offset from its node, in cells.
WG_HOST_DEVICE inline Vec3 stagger(int component) {
  const Vec3 along = 0.5F * unit_vector<float>(component % 3);
  return component < 3 ? along : Vec3{0.5F, 0.5F, 0.5F} - along;
}

/// Calls `visit(node, weight)` for a component's samples around a position, with trilinear weights.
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
