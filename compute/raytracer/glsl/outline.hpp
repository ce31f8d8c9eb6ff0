#pragma once

#include <set>

#include "compute/raytracer/glsl/tokens.hpp"

namespace warpglass::raytracer {

/// Something at the top level of GLSL, before it is preprocessed.
struct Item {
  enum class Kind : std::uint8_t { directive, function, prototype, declaration, statement };

  Kind kind = Kind::statement;
  Tokens tokens;
  std::string name;            ///< That of a function or a macro.
  std::size_t parameters = 0;  ///< The index of the bracket that opens a function's parameters.
  std::size_t body = 0;        ///< The index of the brace that opens its body.

  /// The names of the variables or the structure that it declares.
  std::vector<std::string> declared_names() const;

  std::vector<TokenSpan> parameter_list() const;
};

using Outline = std::vector<Item>;
using Names = std::set<std::string, std::less<>>;

/// Splits any tokens into items. Whatever is malformed is left for glslang to report.
Outline outline_of(TokenSpan tokens);

/// The names that `roots` and the outline's declarations and statements lead to, through functions and
/// macros.
Names reachable_names(const Outline& outline, Names roots);

/// Turns each function that is not named into a prototype, so that nothing in it can be an error.
void keep_functions(Outline& outline, const Names& names);

}  // namespace warpglass::raytracer
