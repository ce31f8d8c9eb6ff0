#pragma once

// Makes GLSL from any version or host fit one compiler, and one function.

#include "compute/raytracer/glsl/outline.hpp"

namespace warpglass::raytracer {

/// Removes what ties a shader to its version and its stage, calls the prelude's functions by their full
/// names, and renames what later versions have reserved.
void adapt_shader(Outline& outline);

/// Puts the statements of a field's short form into `wg_distance`. Throws FieldError.
Tokens wrap_statements(const Outline& outline, std::string_view text);

}  // namespace warpglass::raytracer
