#pragma once

#include <array>

#include "compute/fdtd/physics/yee.hpp"
#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// The samples of the stepped grid in a source's rectangle. Directions 0 and 1 are the axes that follow its
/// normal. A field on it has direction 0's component at every node, and then direction 1's.
struct SheetGrid {
  const FieldModel& model;
  int axis;
  int sign;
  Box box;
  std::array<bool, 2> wraps{};

  /// `stepped` must outlive it.
  SheetGrid(const FieldModel& stepped, int source);

  int across(int direction) const { return direction == 0 ? next_axis(axis) : last_axis(axis); }
  int cells(int direction) const { return box.size()[across(direction)]; }
  int nodes(int direction) const { return cells(direction) + (wraps.at(direction) ? 0 : 1); }
  int nodes() const { return nodes(0) * nodes(1); }
  int samples() const { return 2 * nodes(); }

  /// How many cells along a direction a node or a sample is from the rectangle's corner.
  int offset(int index, int direction) const {
    return direction == 0 ? index % nodes() / nodes(1) : index % nodes(1);
  }
  /// Whether a node has a cell after it, and the node after that cell.
  bool has_cell(int node, int direction) const { return offset(node, direction) < cells(direction); }
  int next(int node, int direction) const {
    const int stride = direction == 0 ? nodes(1) : 1;
    return node +
           (offset(node, direction) + 1 < nodes(direction) ? stride : -stride * (nodes(direction) - 1));
  }
  bool exists(int sample) const { return has_cell(sample, sample / nodes()); }

  /// A node in the grid, which at a high wall is one past its last.
  Vec3i node(int index) const {
    return box.low + offset(index, 0) * unit_vector<int>(across(0)) +
           offset(index, 1) * unit_vector<int>(across(1));
  }
  Vec3i stored_node(int index) const;
  /// From a node in the rectangle to the one that owns the cell in front of it.
  Vec3i to_front() const { return (sign > 0 ? 0 : -1) * unit_vector<int>(axis); }

  /// The length that a node, or the cell after it, stands for along a direction, in the grid's unit cells.
  double span(int node, int direction, bool of_cell) const;
  /// The widths of the cells before and behind the rectangle, in metres.
  double front() const { return model.lines[axis].width((box.low + to_front())[axis]); }
  double behind() const { return model.lines[axis].width(box.low[axis] - (sign > 0 ? 1 : 0)); }
};

/// The wavenumber in vacuum that the time steps give a frequency, in 1/m.
inline double stepped_wavenumber(double frequency, double time_step) {
  return 2 * std::sin(pi * frequency * time_step) / (light_speed * time_step);
}

/// Half the phase that a wave gains across a cell, as exp(iθ). `wavenumber` is that of the difference
/// equations.
inline std::complex<double> half_cell_phase(std::complex<double> wavenumber, double width) {
  const std::complex<double> sine = 0.5 * width * wavenumber;
  return std::sqrt(1.0 - sine * sine) + std::complex<double>(0, 1) * sine;
}

/// H half a cell behind a rectangle, over what it would be in the rectangle, for a wave that leaves it.
inline std::complex<double> lag_behind(const SheetGrid& sheet, std::complex<double> wavenumber) {
  const std::complex<double> phase = half_cell_phase(wavenumber, sheet.front());
  return 0.5 * (phase + 1.0 / phase) + std::complex<double>(0, 0.5) * sheet.behind() * wavenumber;
}

}  // namespace warpglass::fdtd
