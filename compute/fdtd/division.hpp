#pragma once

#include "compute/core/queue.hpp"
#include "compute/fdtd/model.hpp"

namespace warpglass::fdtd {

/// One rank's slab of the grid. The slabs make a ring, since a wall too is where an axis wraps.
///
/// A rank steps its slab with a margin of its neighbours' planes, as a small grid of its own. Errors creep in
/// from that grid's ends by a plane a step, or two with full tensors, so the margins are renewed after each
/// round.
struct Division {
  Planes owned;
  Planes held;
  int margin = 0;
  int steps_in_round = 0;

  Division() = default;

  /// Throws InputError if the ranks are too many.
  Division(const Model& model, const Queue& queue);

  static int most_ranks(const Grid& grid);
};

}  // namespace warpglass::fdtd
