#pragma once

#include "compute/core/simulation.hpp"

namespace warpglass::lab {

/// The keys of a kernel's file. They are declared as a simulation's are, and so get the same checks,
/// messages,
/// `--set` and `describe`. It is not in the registry, and has no `create`.
const SimulationType& kernel_file_type();

}  // namespace warpglass::lab
