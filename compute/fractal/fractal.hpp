#pragma once

#include "compute/core/simulation.hpp"

namespace warpglass::fractal {

const SimulationType& type();

}  // namespace warpglass::fractal
