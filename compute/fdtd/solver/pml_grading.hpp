#pragma once

#include "compute/fdtd/grid/material_grid.hpp"
#include "compute/fdtd/physics/cpml.hpp"

namespace warpglass::fdtd {

/// Matches each wall's PML to the materials in it.
std::array<PmlGrading, 3> choose_gradings(const FieldModel& model, const MaterialGrid& sampled,
                                          const PlaneRange& owned = {}, Ranks& ranks = Ranks::alone());

/// Whether a plane wave meets an object in the PML that it exits through, so that it must be attenuated
/// there.
bool fades_along(const FieldModel& model, const Source& wave, int axis);

/// The incident wave's attenuation at each half cell along an axis. The scattered field obeys the PML's
/// equations only if the incident field does too.
std::vector<float> fading(const FieldModel& model, const Source& wave, int axis, const PmlGrading& grading);

}  // namespace warpglass::fdtd
