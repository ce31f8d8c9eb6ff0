#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpglass::raytracer {

struct Token {
  enum class Kind : std::uint8_t { name, number, symbol, end };

  Kind kind;
  std::string_view text;
  std::size_t offset;
  float number = 0;
};

/// The tokens of a text, without comments, and with a final `end`. Throws ExpressionError.
std::vector<Token> tokens_of(std::string_view text);

/// The functions that are written in the language itself.
const std::vector<Token>& library_tokens();

}  // namespace warpglass::raytracer
