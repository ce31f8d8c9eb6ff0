#pragma once

#include "compute/core/capabilities/design.hpp"

namespace warpglass::fdtd {

/// The shapes of a field model, and how the window edits them.
const Design& design();

}  // namespace warpglass::fdtd
