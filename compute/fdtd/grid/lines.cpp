#include "compute/fdtd/grid/lines.hpp"

#include <algorithm>

namespace warpglass::fdtd {

Axis::Axis(int cells, double side, double center, double middle)
    : cells_(cells), side_(side), center_(center), middle_(middle) {}

Axis::Axis(std::vector<double> nodes, bool periodic)
    : cells_(static_cast<int>(nodes.size()) - 1), nodes_(std::move(nodes)), periodic_(periodic) {}

double Axis::position(double place) const {
  if (is_uniform()) {
    return center_ + side_ * (place - middle_);
  }
  const auto cell = static_cast<int>(clamped(place, 0.0, cells_ - 1.0));
  return std::lerp(nodes_[cell], nodes_[cell + 1], place - cell);
}

double Axis::place(double position) const {
  if (is_uniform()) {
    return (position - center_) * (1 / side_) + middle_;
  }
  const auto cell =
      static_cast<int>(std::upper_bound(nodes_.begin() + 1, nodes_.end() - 1, position) - nodes_.begin()) - 1;
  return cell + (position - nodes_[cell]) / width(cell);
}

double Axis::width(int cell) const {
  if (is_uniform()) {
    return side_;
  }
  cell = periodic_ ? (cell % cells_ + cells_) % cells_ : clamped(cell, 0, cells_ - 1);
  return nodes_[cell + 1] - nodes_[cell];
}

double Axis::span(int half_cell) const {
  const int cell = half_cell >> 1;
  if (has_magnetic_ends_ && (half_cell == 0 || half_cell == 2 * cells_)) {
    return 0.5 * width(cell);
  }
  return (half_cell & 1) != 0 ? width(cell) : 0.5 * (width(cell - 1) + width(cell));
}

double Axis::smallest() const {
  double least = width(0);
  for (int cell = 1; cell < cells_ && !is_uniform(); ++cell) {
    least = std::min(least, width(cell));
  }
  return least;
}

Axis Axis::part(int first, int cells) const {
  if (is_uniform()) {
    return {cells, side_, center_, middle_ - first};
  }
  std::vector<double> nodes(cells + 1);
  for (int node = 0; node <= cells; ++node) {
    nodes[node] = position(first + node);
  }
  return {std::move(nodes), false};
}

GridLines::GridLines(std::array<Axis, 3> axes, double unit) : unit_(unit), axes_(std::move(axes)) {
  if (!is_uniform() || sides({}) != Vec3d{unit, unit, unit} ||
      Vec3d{axes_[0].span(0), axes_[1].span(0), axes_[2].span(0)} != sides({})) {
    tabulate_spans();
  }
}

void GridLines::tabulate_spans() {
  for (int axis = 0; axis < 3; ++axis) {
    for (int half_cell = 0; half_cell <= 2 * axes_[axis].cells(); ++half_cell) {
      spans_[axis].push_back(static_cast<float>(axes_[axis].span(half_cell) / unit_));
    }
  }
}

void GridLines::halve_span(int axis, int node) {
  if (is_cubic()) {
    tabulate_spans();
  }
  spans_[axis][std::size_t{2} * node] *= 0.5F;
}

Vec3d GridLines::to_cells(Vec3d position) const {
  return {axes_[0].place(position.x), axes_[1].place(position.y), axes_[2].place(position.z)};
}

Vec3d GridLines::to_metres(Vec3d place) const {
  return {axes_[0].position(place.x), axes_[1].position(place.y), axes_[2].position(place.z)};
}

Vec3d GridLines::spans(int component, Vec3i node) const {
  const Vec3i at = half_cells(component, node);
  return {axes_[0].span(at.x), axes_[1].span(at.y), axes_[2].span(at.z)};
}

Spacing GridLines::spacing() const {
  return is_cubic() ? Spacing{} : Spacing{{spans_[0].data(), spans_[1].data(), spans_[2].data()}};
}

Vec3i nearest_node(Vec3d place) {
  Vec3i node;
  for (int axis = 0; axis < 3; ++axis) {
    // A tie rounds down, whichever way the division rounded.
    node[axis] = static_cast<int>(std::round(clamped(place[axis] - 1e-6, -1e6, 1e6)));
  }
  return node;
}

}  // namespace warpglass::fdtd
