#pragma once

#include <glslang/Include/intermediate.h>

#include <optional>

#include "compute/raytracer/sdf/field.hpp"
#include "compute/raytracer/sdf/program_builder.hpp"

namespace warpglass::raytracer {

/// A GLSL value, as the instruction for each of its scalars. A matrix goes column by column.
using Components = std::vector<int>;

struct TypedValue {
  Components parts;
  const glslang::TType* type;
};

/// The type of each scalar in a type. Doubles are computed as floats.
std::vector<Scalar> scalars_of(const glslang::TType& type);

/// Emits an operator, a constructor or a built-in function that has no side effects. Returns nothing if it is
/// not one of those that a distance can use.
std::optional<Components> emit_operation(ProgramBuilder& builder, glslang::TOperator op,
                                         const std::vector<TypedValue>& arguments,
                                         const glslang::TType& result);

}  // namespace warpglass::raytracer
