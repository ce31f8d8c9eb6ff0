#pragma once

// GLSL as tokens, so that it can be rearranged before glslang parses it and still keep its places.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass::raytracer {

struct Token {
  enum class Kind : std::uint8_t { name, number, symbol };

  Kind kind = Kind::symbol;
  std::string text;
  std::size_t offset = 0;  ///< Its place in the user's text.
  int directive = 0;       ///< The number, from 1, of the preprocessor directive that it is in, or 0.
  bool is_spaced = true;   ///< Whether space comes before it.

  bool is_name() const { return kind == Kind::name; }
  bool is_whole_number() const;
  bool operator==(std::string_view other) const { return text == other; }
};

using Tokens = std::vector<Token>;
using TokenSpan = std::span<const Token>;

/// Throws FieldError.
Tokens tokens_of(std::string_view text);

/// Appends generated code, whose errors are reported at `offset`.
void append(Tokens& tokens, std::string_view text, std::size_t offset);
void append(Tokens& tokens, TokenSpan more);

/// 1 for an opening bracket of any kind, -1 for a closing one, and otherwise 0.
int nesting_of(const Token& token);

/// The index of the first of `symbols` that is in no brackets, or the size.
std::size_t find_outside_brackets(TokenSpan tokens, std::initializer_list<std::string_view> symbols);

/// The tokens between the bracket at `open` and its partner. Throws FieldError if it has none.
TokenSpan inside_brackets(TokenSpan tokens, std::size_t open);

/// The parts between the separators that are in no brackets. No tokens have no parts.
std::vector<TokenSpan> split_at(TokenSpan tokens, std::string_view separator);

/// Source text with a line for each token or directive, since glslang reports no columns.
struct TokenLines {
  std::string text;
  std::vector<std::size_t> first_tokens;  ///< The index of each line's first token.
};

TokenLines lines_of_tokens(TokenSpan tokens);

}  // namespace warpglass::raytracer
