#pragma once

#include <string>

#include "compute/lab/findings/evidence.hpp"

namespace warpglass::lab {

/// Says, with its own figures, what keeps a stage on the CPU from its limit.
std::string explain_cpu_stage(const Evidence& evidence);

}  // namespace warpglass::lab
