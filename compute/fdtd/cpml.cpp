#include "compute/fdtd/cpml.hpp"

#include <algorithm>

namespace warpglass::fdtd {
namespace {

/// From 0 where the layers begin to 1 at their wall, and negative outside them.
double depth_in_layers(const Grid& grid, int axis, double place) {
  const int low = grid.layers[axis];
  const int high = grid.high_layers()[axis];
  if (place < low) {
    return 1 - place / low;
  }
  return high > 0 ? 1 - (grid.cells[axis] - place) / high : -1;
}

}  // namespace

Layers layer_shape(const Grid& grid, int axis, int pack) {
  Vec3i sides{grid.cells.x, grid.cells.y, grid.pitch};
  const int unit = axis == 2 ? pack : 1;
  const int high = grid.high_layers()[axis];
  const int low_end = divide_rounding_up(grid.layers[axis], unit) * unit;
  const int high_start = high == 0 ? sides[axis] : std::max(low_end, (grid.cells[axis] - high) / unit * unit);
  sides[axis] -= high_start - low_end;
  return {low_end, high_start, sides};
}

double Grading::loss(const Grid& grid, int axis, double place) const {
  const double depth = depth_in_layers(grid, axis, place);
  // The usual optimum, σ = 0.8 (m + 1) / (η dx).
  const double most = 0.8 * (order + 1) * light_speed * grid.time_step /
                      (grid.sides()[axis] * index.at(place < grid.layers[axis] ? 0 : 1));
  return depth > 0 ? most * std::pow(depth, order) : 0;
}

LayerProfile layer_profile(const Grid& grid, int axis, double offset, const Grading& grading) {
  const int count = grid.cells[axis];
  const std::size_t length = axis == 2 ? grid.pitch : count;
  LayerProfile profile{std::vector<float>(length), std::vector<float>(length)};
  for (int i = 0; i < count; ++i) {
    if (const double depth = depth_in_layers(grid, axis, i + offset); depth > 0) {
      const double half_loss = 0.5 * grading.loss(grid, axis, i + offset);
      const double half_rate = half_loss + pi * grading.shift_frequency * grid.time_step * (1 - depth);
      profile.decay[i] = static_cast<float>((1 - half_rate) / (1 + half_rate));
      profile.weight[i] = static_cast<float>(-half_loss / (1 + half_rate));
    }
  }
  return profile;
}

}  // namespace warpglass::fdtd
