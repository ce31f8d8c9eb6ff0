#pragma once

#include "compute/fractal/scene/parameters.hpp"

namespace warpglass::fractal {

/// A small picture of the Julia set of `c`, under the settings' formula and palette. It is made on the CPU,
/// in a few milliseconds.
Image julia_preview(const FractalSettings& settings, Complex<double> c);

}  // namespace warpglass::fractal
