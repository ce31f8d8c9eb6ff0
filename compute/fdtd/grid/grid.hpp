#pragma once

#include <array>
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
  int pitch = 0;    ///< The padded length of a row along z.
  double cell = 0;  ///< The unit of length of the updates: a uniform grid's cell, or a graded one's smallest.
  double time_step = 0;
  Vec3i extra_layers;  ///< How many more PML cells the high end has.
  bool flat = false;   ///< Whether it is one cell thick along z, and so is stored with rows along y.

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

  /// Sets the cell counts, and the layout in memory that follows from them.
  void set_cells(Vec3i counts) {
    cells = counts;
    flat = cells.z == 1 && cells.y > 1;
    pitch = divide_rounding_up(flat ? cells.y : cells.z, cells_per_vector) * cells_per_vector;
  }

  /// The same grid, in the storage's axes.
  Grid as_stored() const {
    return {to_slots(cells), to_slots(layers),      to_slots(periodic), pitch, cell,
            time_step,       to_slots(extra_layers)};
  }

  /// The adjacent node along an axis, with wrapping. `direction` is 1 or -1.
  WG_HOST_DEVICE Vec3i neighbor(Vec3i node, int axis, int direction) const {
    const int moved = node[axis] + direction;
    const int wrapped = moved < 0 ? cells[axis] - 1 : (moved == cells[axis] ? 0 : moved);
    return {axis == 0 ? wrapped : node.x, axis == 1 ? wrapped : node.y, axis == 2 ? wrapped : node.z};
  }

  WG_HOST_DEVICE Vec3i high_layers() const { return layers + extra_layers; }
  WG_HOST_DEVICE Vec3i interior() const { return cells - layers - high_layers(); }
  std::size_t stored() const { return static_cast<std::size_t>(cells.x) * (flat ? 1 : cells.y) * pitch; }
  double count() const { return 1.0 * cells.x * cells.y * cells.z; }
  double courant() const { return light_speed * time_step / cell; }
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

/// Whether a component lies half a cell past its node along an axis: E along its own, and H along the others.
WG_HOST_DEVICE inline bool is_staggered(int component, int axis) {
  return component < 3 ? component == axis : component != 3 + axis;
}

/// A component's Yee offset from its node, in cells.
WG_HOST_DEVICE inline Vec3 stagger(int component) {
  const auto along = [&](int axis) { return is_staggered(component, axis) ? 0.5F : 0.0F; };
  return {along(0), along(1), along(2)};
}

/// A component's position, in half cells from node 0.
WG_HOST_DEVICE inline Vec3i half_cells(int component, Vec3i node) {
  const Vec3i along = unit_vector<int>(component % 3);
  return 2 * node + (component < 3 ? along : Vec3i{1, 1, 1} - along);
}

/// The cells' sizes, in units of the grid's `cell`.
struct Spacing {
  /// For each axis and half cell: the dual length at a node, then the next cell's width. Null for cubes.
  std::array<const float*, 3> spans{};

  WG_HOST_DEVICE float span(int axis, int half_cell) const {
    return spans[0] == nullptr ? 1 : (axis == 0 ? spans[0] : (axis == 1 ? spans[1] : spans[2]))[half_cell];
  }

  /// The volume that a component's sample stands for.
  WG_HOST_DEVICE float volume(int component, Vec3i node) const {
    const Vec3i at = half_cells(component, node);
    return span(0, at.x) * span(1, at.y) * span(2, at.z);
  }
};

/// A sample of a component, and its weight in an interpolation.
struct Corner {
  Vec3i node;
  float weight;
  Vec3i periods;  ///< Across periodic walls, which image of the node is meant: -1, 0 or 1 along each axis.
};

/// The two samples of a component on either side of a position along one axis.
struct Bracket {
  int low;
  int high;
  int low_period = 0;
  int high_period = 0;
  float share;  ///< The weight of the higher one.

  WG_HOST_DEVICE Bracket(const Grid& grid, const Spacing& spacing, int axis, bool staggered, float place) {
    const int count = grid.cells[axis];
    const float shifted = clamped(place, 0.0F, static_cast<float>(count)) - (staggered ? 0.5F : 0.0F);
    low = static_cast<int>(std::floor(shifted));
    high = low + 1;
    share = shifted - static_cast<float>(low);
    if (low < 0 || high >= count) {
      if (grid.periodic[axis]) {
        low_period = low < 0 ? -1 : static_cast<int>(low >= count);
        high_period = static_cast<int>(high >= count);
      }
      // Half a cell from a wall, the mirror image of a sample is the sample itself.
      const bool mirrored = !grid.periodic[axis] && staggered;
      low = mirrored ? clamped(low, 0, count - 1) : (low + count) % count;
      high = mirrored ? clamped(high, 0, count - 1) : (high + count) % count;
    }
    if (staggered && spacing.spans[0] != nullptr) {
      const float first = spacing.span(axis, 2 * low + 1);
      const float second = spacing.span(axis, 2 * high + 1);
      share = 2 * (min(share, 0.5F) * first + max(share - 0.5F, 0.0F) * second) / (first + second);
    }
  }

  WG_HOST_DEVICE int node(bool is_high) const { return is_high ? high : low; }
  WG_HOST_DEVICE int period(bool is_high) const { return is_high ? high_period : low_period; }
};

/// Calls `visit(corner)` for a component's samples around a position in cells, with trilinear weights.
template <class Visit>
WG_HOST_DEVICE void for_each_corner(const Grid& grid, const Spacing& spacing, int component, Vec3 place,
                                    const Visit& visit) {
  const Bracket xs(grid, spacing, 0, is_staggered(component, 0), place.x);
  const Bracket ys(grid, spacing, 1, is_staggered(component, 1), place.y);
  const Bracket zs(grid, spacing, 2, is_staggered(component, 2), place.z);
  for (int corner = 0; corner < 8; ++corner) {
    const bool x = (corner & 1) != 0;
    const bool y = (corner & 2) != 0;
    const bool z = (corner & 4) != 0;
    const float weight =
        (x ? xs.share : 1 - xs.share) * (y ? ys.share : 1 - ys.share) * (z ? zs.share : 1 - zs.share);
    if (weight > 0) {
      visit(Corner{{xs.node(x), ys.node(y), zs.node(z)}, weight, {xs.period(x), ys.period(y), zs.period(z)}});
    }
  }
}

}  // namespace warpglass::fdtd
