#pragma once

#include "compute/core/simulation.hpp"

namespace warpglass::fdtd {

const SimulationType& type();

}  // namespace warpglass::fdtd
