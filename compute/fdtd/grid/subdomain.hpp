#pragma once

#include "compute/core/device/queue.hpp"
#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// One rank's slab in a 1-D domain decomposition along x. The slabs form a ring, since every axis wraps.
///
/// A rank steps its slab, with a halo of its neighbours' planes, as a small grid of its own. Errors spread in
/// from that grid's ends by one plane a time step, or two with full tensors or Bloch walls, so the halo is
/// exchanged after each round of steps.
struct Subdomain {
  PlaneRange owned;
  PlaneRange held;
  int margin = 0;
  int steps_in_round = 0;

  Subdomain() = default;

  /// Throws InputError if there are too many ranks for the grid.
  Subdomain(const FieldModel& model, const Queue& queue);

  static int max_ranks(const Grid& grid);
};

}  // namespace warpglass::fdtd
