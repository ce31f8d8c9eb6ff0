#pragma once

#include "compute/raytracer/sdf/field.hpp"

namespace warpglass::raytracer {

/// Compiles a shader or a field's short form. Recent results are cached. Throws FieldError.
std::shared_ptr<const CompiledField> compile_field(const FieldSource& source);

}  // namespace warpglass::raytracer
