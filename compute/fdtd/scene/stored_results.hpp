#pragma once

// The files that an FDTD scene writes, and the corrections that outdate its stored results.

#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/simulation.hpp"

namespace warpglass::fdtd {

ResultFiles result_files(const Scene& scene);
std::vector<Correction> corrections(const Scene& scene);

}  // namespace warpglass::fdtd
