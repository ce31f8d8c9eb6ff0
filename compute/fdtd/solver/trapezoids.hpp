#pragma once

#include <array>
#include <vector>

#include "compute/fdtd/grid/grid.hpp"

namespace warpglass::fdtd {

/// The cells along one axis that a task updates at each step of a sweep. H at a cell needs the next cell's E,
/// and E the H of the cell before. A seam about node 0 starts below zero, and wraps.
struct Trapezoid {
  int low = 0;
  int high = 0;
  int growth = 0;  ///< -1 for a tile, 1 for a seam, and 0 for a whole axis.

  int first(int step, bool electric) const {
    return low - growth * (step + (growth > 0 || electric ? 1 : 0));
  }
  int end(int step, bool electric) const { return high + growth * (step + (growth < 0 || electric ? 1 : 0)); }
};

struct Slab {
  Trapezoid x;
  Trapezoid y;
};

/// The phases of a sweep, in order. The slabs of one phase are independent.
using Tiling = std::array<std::vector<Slab>, 3>;

int max_steps_in_sweep(const Grid& grid);
Tiling tile_plane(const Grid& grid, int steps, int threads);

}  // namespace warpglass::fdtd
