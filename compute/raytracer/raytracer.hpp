#pragma once

#include "compute/core/simulation.hpp"

namespace warpglass::raytracer {

const SimulationType& type();

}  // namespace warpglass::raytracer
