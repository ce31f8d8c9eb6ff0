#pragma once

#include "compute/fdtd/grid/material_grid.hpp"
#include "compute/fdtd/physics/cpml.hpp"

namespace warpglass::fdtd {

/// Matches each wall's PML to the materials in it.
std::array<PmlGrading, 3> choose_gradings(const FieldModel& model, const MaterialGrid& sampled,
                                          const PlaneRange& owned = {}, Ranks& ranks = Ranks::alone());

}  // namespace warpglass::fdtd
