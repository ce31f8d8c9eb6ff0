#pragma once

#include "compute/core/shared_library.hpp"
#include "compute/lab/workbench.hpp"

namespace warpglass::lab {

using warpglass::SharedLibrary;

}  // namespace warpglass::lab
