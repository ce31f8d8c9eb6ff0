#include "compute/fdtd/cpml.hpp"

#include <algorithm>

namespace warpglass::fdtd {

Layers layer_shape(const Grid& grid, int axis) {
  Vec3i sides{grid.cells.x, grid.cells.y, grid.pitch};
  const int unit = axis == 2 ? cells_per_thread : 1;
  const int thickness = grid.layers[axis];
  const int low_end = divide_rounding_up(thickness, unit) * unit;
  const int high_start =
      thickness == 0 ? sides[axis] : std::max(low_end, (grid.cells[axis] - thickness) / unit * unit);
  sides[axis] -= high_start - low_end;
  return {low_end, high_start, sides};
}

LayerProfile layer_profile(const Grid& grid, int axis, double offset, double permittivity,
                           double lowest_frequency) {
  // A cubic grading with the usual optimum, σ = 0.8 (m + 1) / (η dx). Both rates are in units of 1/dt.
  constexpr int order = 3;
  const double most_loss =
      0.8 * (order + 1) * light_speed * grid.time_step / (grid.cell * std::sqrt(permittivity));
  // The frequency shift keeps static fields from creeping, and lies well below the band so as not to spoil
  // it.
  const double most_shift = 0.2 * 2 * pi * lowest_frequency * grid.time_step;

  const int thickness = grid.layers[axis];
  const int count = grid.cells[axis];
  const std::size_t length = axis == 2 ? grid.pitch : count;
  LayerProfile profile{std::vector<float>(length), std::vector<float>(length)};
  for (int i = 0; i < count && thickness > 0; ++i) {
    const double depth = std::max(thickness - (i + offset), i + offset - (count - thickness)) / thickness;
    if (depth > 0) {
      const double loss = most_loss * std::pow(depth, order);
      const double rate = loss + most_shift * (1 - depth);
      profile.decay[i] = static_cast<float>(std::exp(-rate));
      profile.weight[i] = static_cast<float>(loss / rate * std::expm1(-rate));
    }
  }
  return profile;
}

}  // namespace warpglass::fdtd
