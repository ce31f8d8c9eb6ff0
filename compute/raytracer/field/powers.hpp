#pragma once

// Functions whose instructions depend on a constant among their arguments. They take and give instructions.

#include "compute/raytracer/field/program.hpp"

namespace warpglass::raytracer {

/// A whole exponent becomes multiplications, which are quicker and allow a negative base.
int emit_power(ProgramBuilder& builder, int base, int exponent);

/// White and Nylander's Mandelbulb about the y axis, by the distance estimate ½ r ln r / r′.
int emit_mandelbulb(ProgramBuilder& builder, std::array<int, 3> point, int exponent, int iterations);

}  // namespace warpglass::raytracer
