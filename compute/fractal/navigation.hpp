#pragma once

#include "compute/core/simulation.hpp"

namespace warpglass::fractal {

/// A drag pans, and a zoom keeps the point under the cursor still.
bool navigate(Scene& scene, const Gesture& gesture);

/// A steady zoom from the whole set down to the scene's view.
void animate(Scene& scene, double phase);

}  // namespace warpglass::fractal
