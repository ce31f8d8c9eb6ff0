#pragma once

// Formulas: the short form of a field, where it has only floats and vectors and no control flow. They are
// looser than GLSL. Every number is a float, a float goes with any vector, a comparison gives 0 or 1, and a
// name needs no declaration.

#include "compute/raytracer/glsl/outline.hpp"

namespace warpglass::raytracer {

bool is_formula(const Outline& outline);

/// GLSL that defines `wg_distance`. Throws FieldError.
Tokens translate_formula(const Outline& outline, std::string_view text);

}  // namespace warpglass::raytracer
