#pragma once

#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/simulation.hpp"
#include "compute/fractal/scene/fractal_view.hpp"

namespace warpglass::fractal {

/// The real and imaginary parts at a point of the picture, to a resolution.
std::pair<std::string, std::string> point_at(const FractalView& view, PicturePoint point,
                                             FloatExp resolution);

/// A drag pans, a scroll rotates, and a zoom keeps the point under the cursor still.
bool navigate(Scene& scene, const Gesture& gesture);

/// An exponential zoom from the whole set down to the scene's view.
void animate(Scene& scene, double phase);

/// Switches from a set to the Julia set of a point of its picture, or from a Julia set back to its constant.
void switch_julia(Scene& scene, PicturePoint at, const ProgressReport& report);

}  // namespace warpglass::fractal
