#pragma once

// Finds the distance function of a whole shader, which has many functions and says nothing of which it is.

#include "compute/raytracer/glsl/outline.hpp"
#include "compute/raytracer/sdf/field.hpp"

namespace warpglass::raytracer {

/// The names of the functions that may be the distance. Throws FieldError if there are none.
Names entry_candidates(const Outline& outline, const FieldSource& source);

/// One way to take the distance from a shader's function.
struct EntryPoint {
  std::string component;
  Tokens code;  ///< GLSL that defines `wg_distance`.
};

/// The entry points for each part of the function's result that may be the distance, the likeliest first.
/// `code` is the shader as it is compiled, and `outline` all of it. Throws FieldError.
std::vector<EntryPoint> entry_points(const Tokens& code, const Outline& outline, const Names& candidates,
                                     CompiledField& field);

}  // namespace warpglass::raytracer
