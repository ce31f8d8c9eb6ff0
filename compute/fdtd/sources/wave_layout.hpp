#pragma once

#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// Where a plane wave enters the grid, and what its background holds.
struct WaveLayout {
  int axis = 0;  ///< The axis across the model's flat layers, or else the one that the wave mostly follows.
  bool is_upward = true;

  /// The total-field region. It is empty if the background is the whole answer.
  Vec3i low;
  Vec3i high;

  /// The objects that span the grid across the axis and are part of the background.
  std::vector<int> layers;

  /// Whether the background ends in the grid's own PML or wall, rather than in an endless medium.
  bool ends_as_grid = false;

  /// The axis of a wall that the wave passes through as if it were not there, or -1.
  int ignored_wall = -1;

  WaveLayout(const FieldModel& model, const Source& wave);

 private:
  /// Sets `low`, `high` and `ignored_wall`. Returns whether the region has side faces, parallel to `axis`.
  bool place_faces(const FieldModel& model, const Source& wave, bool is_all_background);
};

/// Whether the walls need a phase: one plane wave meets periodic walls at an angle, and more than flat
/// layers.
bool needs_bloch_walls(const FieldModel& model);

/// The phase from one period to the next along each axis, at a frequency.
Vec3d bloch_phase(const FieldModel& model, double frequency);

}  // namespace warpglass::fdtd
