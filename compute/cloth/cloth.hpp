#pragma once

#include "compute/core/simulation.hpp"

namespace warpglass::cloth {

const SimulationType& type();

}  // namespace warpglass::cloth
