#pragma once

#include "compute/core/simulation.hpp"

namespace warpglass::fdtd {

std::vector<Diagnostic> check(const Scene& scene);
Footprint footprint(const Scene& scene);

}  // namespace warpglass::fdtd
