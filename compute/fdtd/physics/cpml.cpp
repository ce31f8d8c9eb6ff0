#include "compute/fdtd/physics/cpml.hpp"

#include <algorithm>

namespace warpglass::fdtd {
namespace {

/// The normalized depth into the PML: 0 at its interface, 1 at its wall, and negative outside it.
double depth_in_pml(const Grid& grid, int axis, double place) {
  const int low = grid.layers[axis];
  const int high = grid.high_layers()[axis];
  if (place < low) {
    return 1 - place / low;
  }
  return high > 0 ? 1 - (grid.cells[axis] - place) / high : -1;
}

}  // namespace

PmlLayers pml_shape(const Grid& grid, int axis, int pack) {
  Vec3i sides{grid.cells.x, grid.cells.y, grid.pitch};
  const int unit = axis == 2 ? pack : 1;
  const int high = grid.high_layers()[axis];
  const int low_end = divide_rounding_up(grid.layers[axis], unit) * unit;
  const int high_start = high == 0 ? sides[axis] : std::max(low_end, (grid.cells[axis] - high) / unit * unit);
  sides[axis] -= high_start - low_end;
  return {low_end, high_start, sides};
}

double PmlGrading::loss(const Grid& grid, int axis, double place) const {
  const double depth = depth_in_pml(grid, axis, place);
  // The standard optimum, σ_max = 0.8 (m + 1) / (η dx).
  const double maximum =
      0.8 * (order + 1) * light_speed * grid.time_step / optical_cell.at(place < grid.layers[axis] ? 0 : 1);
  if (stretch && depth > 0) {
    const double per_siemens = grid.time_step / vacuum_permittivity;
    PmlRamp sigma = stretch->sigma;
    sigma.maximum = sigma.maximum >= 0 ? sigma.maximum : maximum / per_siemens;
    return per_siemens * sigma.at(depth) / kappa(grid, axis, place);
  }
  return depth > 0 ? maximum * std::pow(depth, order) : 0;
}

double PmlGrading::kappa(const Grid& grid, int axis, double place) const {
  const double depth = depth_in_pml(grid, axis, place);
  return stretch && depth > 0 ? stretch->kappa.at(depth) : 1;
}

PmlProfile pml_profile(const Grid& grid, int axis, double offset, const PmlGrading& grading) {
  const int count = grid.cells[axis];
  const std::size_t length = axis == 2 ? grid.pitch : count;
  PmlProfile profile{std::vector<float>(length), std::vector<float>(length)};
  for (int i = 0; i < count; ++i) {
    if (const double depth = depth_in_pml(grid, axis, i + offset); depth > 0) {
      const double half_loss = 0.5 * grading.loss(grid, axis, i + offset);
      const double half_rate =
          half_loss + (grading.stretch
                           ? 0.5 * grading.stretch->alpha.at(depth) * grid.time_step / vacuum_permittivity
                           : pi * grading.shift_frequency * grid.time_step * (1 - depth));
      profile.decay[i] = static_cast<float>((1 - half_rate) / (1 + half_rate));
      profile.weight[i] = static_cast<float>(-half_loss / (1 + half_rate));
    }
  }
  return profile;
}

}  // namespace warpglass::fdtd
