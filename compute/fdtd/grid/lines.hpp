#pragma once

#include <array>
#include <vector>

#include "compute/core/math/affine.hpp"
#include "compute/fdtd/grid/grid.hpp"

namespace warpglass::fdtd {

/// The grid lines along one axis, PML included. A place is a position in cells from node 0.
class Axis {
 public:
  Axis() = default;

  /// Equal cells, with the place `middle` at the position `center`.
  Axis(int cells, double side, double center, double middle);

  /// Graded cells between rising positions.
  Axis(std::vector<double> nodes, bool periodic);

  int cells() const { return cells_; }
  bool is_uniform() const { return nodes_.empty(); }

  /// These go on beyond the ends with the last cells' widths.
  double position(double place) const;
  double place(double position) const;
  double width(int cell) const;

  /// The length that a sample stands for, by its place in half cells: a dual length, or a cell's width.
  double span(int half_cell) const;
  double smallest() const;

  /// Ends it in magnetic walls, whose nodes stand for half a cell.
  void make_ends_magnetic() { has_magnetic_ends_ = true; }

  /// The lines from node `first` on, which may reach beyond these.
  Axis part(int first, int cells) const;

 private:
  int cells_ = 0;
  double side_ = 0;
  double center_ = 0;
  double middle_ = 0;
  std::vector<double> nodes_;
  bool periodic_ = false;
  bool has_magnetic_ends_ = false;
};

/// Where the nodes of a rectilinear grid are, in metres.
class GridLines {
 public:
  GridLines() = default;
  GridLines(std::array<Axis, 3> axes, double unit);

  const Axis& operator[](int axis) const { return axes_[axis]; }
  bool is_uniform() const { return axes_[0].is_uniform() && axes_[1].is_uniform() && axes_[2].is_uniform(); }
  bool is_cubic() const { return spans_[0].empty(); }

  Vec3d to_cells(Vec3d position) const;
  Vec3d to_metres(Vec3d place) const;
  Bounds<double> to_cells(const Bounds<double>& box) const { return {to_cells(box.low), to_cells(box.high)}; }
  Bounds<double> to_metres(const Bounds<double>& box) const {
    return {to_metres(box.low), to_metres(box.high)};
  }

  Vec3d sides(Vec3i cell) const {
    return {axes_[0].width(cell.x), axes_[1].width(cell.y), axes_[2].width(cell.z)};
  }

  /// The sides of the volume that a component's sample stands for.
  Vec3d spans(int component, Vec3i node) const;

  /// One axis's part of a Spacing. It is empty for cubes.
  const std::vector<float>& relative_spans(int axis) const { return spans_[axis]; }

  /// The Spacing for the host.
  Spacing spacing() const;

  /// Halves a node's dual length in the Spacing alone, for a magnetic wall inside the grid.
  void halve_span(int axis, int node);

 private:
  void tabulate_spans();

  double unit_ = 0;
  std::array<Axis, 3> axes_;
  std::array<std::vector<float>, 3> spans_;
};

/// The nearest node. Coordinates far outside any grid are clamped.
Vec3i nearest_node(Vec3d place);

}  // namespace warpglass::fdtd
