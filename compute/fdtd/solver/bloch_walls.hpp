#pragma once

// Bloch walls by the sine-cosine method (Harms, Mittra and Ko, 1994). The real and the imaginary part of the
// field are stepped as two periodic grids, and the differences across the walls are then corrected for the
// phase.

#include "compute/fdtd/solver/solver.hpp"

namespace warpglass::fdtd {

/// Corrects one field beside the wall across one axis, in both parts. H is corrected before its update, since
/// E's depends on it. That comes in two halves, after one time step and before the next, so that between them
/// the mean of H and its next value is right.
struct ShiftAcrossWall {
  Fields fields;
  int axis;
  int last;  ///< The plane of nodes before the wall, in this block.
  bool electric;

  WG_HOST_DEVICE void operator()(int first_index, int second_index) const {
    Vec3i before;
    before[axis] = last;
    before[next_axis(axis)] = first_index;
    before[last_axis(axis)] = second_index;
    const Vec3i after = fields.grid.neighbor(before, axis, 1);
    const Vec3i node = electric ? after : before;
    const float cosine = std::cos(fields.bloch.phase[axis]) - 1;
    const float sine = std::sin(electric ? -fields.bloch.phase[axis] : fields.bloch.phase[axis]);
    const std::ptrdiff_t imaginary = fields.bloch.imaginary;

    for (int which = 0; which < 2; ++which) {
      const int own = which == 0 ? next_axis(axis) : last_axis(axis);
      const float* source =
          fields.component((electric ? 3 : 0) + 3 - axis - own) + fields.index(electric ? before : after);
      float* target = fields.component((electric ? 0 : 3) + own) + fields.index(node);
      const EdgeUpdate* table = electric ? fields.updates : fields.face_updates;
      const EdgeUpdate update =
          table != nullptr ? table[fields.edge(own, node)] : EdgeUpdate{1, fields.courant};
      const float gain = (which == 0 ? 1.0F : -1.0F) *
                         (electric ? update.gain : 0.5F * update.gain / update.keep) /
                         fields.spacing.span(axis, 2 * node[axis] + (electric ? 0 : 1));
      target[0] += gain * (cosine * source[0] + sine * source[imaginary]);
      target[imaginary] += gain * (cosine * source[imaginary] - sine * source[0]);
    }
  }
};

}  // namespace warpglass::fdtd
