#pragma once

#include "compute/raytracer/glsl/parsed_shader.hpp"
#include "compute/raytracer/sdf/field.hpp"

namespace warpglass::raytracer {

/// Sets a field's program and uniforms from a shader's function `wg_distance`, and adds notes. Throws
/// FieldError.
void lower(const ParsedShader& shader, CompiledField& field);

}  // namespace warpglass::raytracer
