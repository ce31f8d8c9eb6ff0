#pragma once

#include "compute/core/simulation.hpp"

namespace warpglass::fdtd {

std::vector<Problem> check(const Scene& scene);
Footprint footprint(const Scene& scene);

}  // namespace warpglass::fdtd
