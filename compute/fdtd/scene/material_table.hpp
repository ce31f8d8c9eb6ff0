#pragma once

#include <array>

#include "compute/core/scene/scene.hpp"
#include "compute/fdtd/materials/debye_fit.hpp"

namespace warpglass::fdtd {

/// The permittivity in a material's `table`, which must cover the band. Throws InputError.
Spectrum read_material_table(const Entry& material, std::array<double, 2> band);

}  // namespace warpglass::fdtd
