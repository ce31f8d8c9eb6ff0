#pragma once

// Built-in functions whose code depends on a constant argument. They take and return instruction indices.

#include "compute/raytracer/sdf/program.hpp"

namespace warpglass::raytracer {

/// Emits a power. An integer exponent becomes multiplications, which are quicker and allow a negative base.
int emit_power(ProgramBuilder& builder, int base, int exponent);

/// White and Nylander's Mandelbulb about the y axis, by the distance estimate ½ r ln r / r′.
int emit_mandelbulb(ProgramBuilder& builder, std::array<int, 3> point, int exponent, int iterations);

}  // namespace warpglass::raytracer
