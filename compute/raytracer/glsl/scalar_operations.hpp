#pragma once

#include <glslang/Include/intermediate.h>

#include "compute/raytracer/glsl/term.hpp"
#include "compute/raytracer/sdf/field.hpp"

namespace warpglass::raytracer {

Term converted(Term value, Scalar from, Scalar to);

/// Emits one component of an operation that acts on each component alone, or returns nothing for any other.
/// `type` is that of its first argument.
std::optional<Term> emit_scalar_operation(glslang::TOperator op, Scalar type, Term a, Term b, Term c);

}  // namespace warpglass::raytracer
