#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "compute/core/units/quantity.hpp"

namespace warpglass::units {

/// A piece of an expression. It points into the expression's text.
struct Token {
  enum class Kind : std::uint8_t { number, name, unit, symbol, end };

  Kind kind = Kind::end;
  std::string_view text;
  Quantity quantity;  ///< The value of a number or a unit.
};

/// Splits an expression. A word that directly follows a value is a unit, so a variable may share a unit's
/// name. A unit goes on through powers, and through operators with no spaces around them, as in "kg/m^3".
/// The last token is the end. Throws Error.
std::vector<Token> tokenize(std::string_view text);

/// Whether a word can name a variable.
bool is_name(std::string_view word);

}  // namespace warpglass::units
