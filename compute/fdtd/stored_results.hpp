#pragma once

// What a field's scene writes, and when what it wrote before is out of date.

#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/simulation.hpp"

namespace warpglass::fdtd {

ResultFiles result_files(const Scene& scene);
std::vector<Correction> corrections(const Scene& scene);

}  // namespace warpglass::fdtd
