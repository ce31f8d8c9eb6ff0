#pragma once

#include "compute/fdtd/modes/real_basis.hpp"
#include "compute/fdtd/modes/sheet_grid.hpp"

namespace warpglass::fdtd {

/// A Gaussian beam as a SheetSource's profile. It is a sum of plane waves, so it is exact at any angle and
/// any waist.
Phasors beam_profile(const SheetGrid& sheet, const Source& beam, double frequency);

}  // namespace warpglass::fdtd
