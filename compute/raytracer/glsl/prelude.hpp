#pragma once

// The GLSL that comes before a user's: shapes and operations, and the inputs that shaders' hosts declare. Its
// functions have a prefix, so that they never clash with the user's.

#include "compute/raytracer/glsl/outline.hpp"

namespace warpglass::raytracer {

inline constexpr std::string_view prelude_prefix = "wg_";

/// The prefix of the built-in functions' versions for formulas, in which a float goes with any vector and
/// nothing gives NaN.
inline constexpr std::string_view formula_prefix = "wg_any_";

/// Whether the prelude has a function of this name, prefix included.
bool is_in_prelude(std::string_view name);

/// The names, without prefixes, of the functions that a user may call.
std::vector<std::string> prelude_names();

/// `code`, after the parts of the prelude that it needs and does not declare itself.
Tokens with_prelude(const Tokens& code);

}  // namespace warpglass::raytracer
