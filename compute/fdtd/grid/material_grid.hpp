#pragma once

#include <vector>

#include "compute/fdtd/grid/cell_kind.hpp"
#include "compute/fdtd/grid/subdomain.hpp"

namespace warpglass::fdtd {

struct MaterialGrid {
  std::vector<MaterialIndex> indices;  ///< The material index of each stored cell.
  std::vector<CellKind> kinds;         ///< One for each index.
  PlaneRange planes;                   ///< The planes that `indices` covers.
  bool is_staircase = false;           ///< Whether there were too many kinds to resolve the surfaces.
  std::vector<std::uint8_t> used;      ///< For each object, whether any edge has some of it.
};

/// Samples the objects on the grid: as a staircase, and then within each cell that a surface cuts. The cells'
/// fractions are rounded as finely as the 16-bit material index allows, leaving `spare` indices unused.
/// Each rank samples its own `planes`, and all ranks get the same kinds.
MaterialGrid sample_materials(const FieldModel& model, std::size_t spare = 0, const PlaneRange& planes = {},
                              Ranks& ranks = Ranks::alone());

}  // namespace warpglass::fdtd
