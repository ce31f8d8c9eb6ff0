#include "compute/raytracer/glsl/tokens.hpp"

#include <algorithm>
#include <utility>

#include "compute/raytracer/sdf/field.hpp"

namespace warpglass::raytracer {
namespace {

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool is_in_name(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

std::size_t number_length(std::string_view rest) {
  const bool is_hexadecimal = rest.starts_with("0x") || rest.starts_with("0X");
  std::size_t end = 1;
  for (; end < rest.size(); ++end) {
    const bool follows_exponent = !is_hexadecimal && (rest[end - 1] == 'e' || rest[end - 1] == 'E');
    if (!is_in_name(rest[end]) && rest[end] != '.' &&
        !(follows_exponent && (rest[end] == '-' || rest[end] == '+'))) {
      break;
    }
  }
  return end;
}

Token token_at(std::string_view rest) {
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return {Token::Kind::number, std::string(rest.substr(0, number_length(rest)))};
  }
  if (is_in_name(rest[0])) {
    return {Token::Kind::name, {rest.begin(), std::ranges::find_if_not(rest, is_in_name)}};
  }
  for (const std::string_view symbol : {"<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&",
                                        "||",  "^^",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##"}) {
    if (rest.starts_with(symbol)) {
      return {Token::Kind::symbol, std::string(symbol)};
    }
  }
  const auto starts_letter = [](char byte) { return (byte & 0xc0) != 0x80; };
  return {Token::Kind::symbol, {rest.begin(), std::find_if(rest.begin() + 1, rest.end(), starts_letter)}};
}

/// The length of the comment, line continuation or blank at `offset`, or 0.
std::size_t space_length(std::string_view text, std::size_t offset) {
  const std::string_view rest = text.substr(offset);
  if (rest.starts_with("//")) {
    return std::min(rest.find('\n'), rest.size());
  }
  if (rest.starts_with("/*")) {
    if (rest.find("*/", 2) == std::string_view::npos) {
      throw FieldError(offset, "this comment never ends");
    }
    return rest.find("*/", 2) + 2;
  }
  // Text that is copied from a web page has no-break spaces.
  for (const std::string_view space : {"\\\n", "\\\r\n", "\u00a0", "\ufeff"}) {
    if (rest.starts_with(space)) {
      return space.size();
    }
  }
  return static_cast<unsigned char>(rest[0]) <= ' ' ? 1 : 0;
}

/// Compilers recurse over an expression, so its depth is limited.
void require_shallow(const Tokens& tokens) {
  constexpr int max_brackets = 200;
  constexpr int max_expression_tokens = 20'000;
  int brackets = 0;
  int run = 0;
  for (const Token& token : tokens) {
    brackets += token == "(" || token == ")" ? nesting_of(token) : 0;
    run = token == ";" || token == "," ? 0 : run + 1;
    if (brackets > max_brackets || run > max_expression_tokens) {
      throw FieldError(token.offset, "this is nested too deeply");
    }
  }
}

}  // namespace

bool Token::is_whole_number() const {
  return std::ranges::all_of(text, is_digit);
}

Tokens tokens_of(std::string_view text) {
  Tokens tokens;
  int directives = 0;
  bool is_in_directive = false;
  bool is_spaced = true;
  for (std::size_t at = 0; at < text.size();) {
    if (const std::size_t space = space_length(text, at); space > 0) {
      is_in_directive = is_in_directive && text[at] != '\n';
      is_spaced = true;
      at += space;
      continue;
    }
    if (text[at] == '#' && !std::exchange(is_in_directive, true)) {
      ++directives;
    }
    Token& token = tokens.emplace_back(token_at(text.substr(at)));
    token.offset = at;
    token.directive = is_in_directive ? directives : 0;
    token.is_spaced = std::exchange(is_spaced, false);
    at += token.text.size();
  }
  require_shallow(tokens);
  return tokens;
}

void append(Tokens& tokens, std::string_view text, std::size_t offset) {
  for (Token& token : tokens_of(text)) {
    token.offset = offset;
    tokens.push_back(std::move(token));
  }
}

void append(Tokens& tokens, TokenSpan more) {
  tokens.insert(tokens.end(), more.begin(), more.end());
}

int nesting_of(const Token& token) {
  if (token == "(" || token == "[" || token == "{") {
    return 1;
  }
  return token == ")" || token == "]" || token == "}" ? -1 : 0;
}

std::size_t find_outside_brackets(TokenSpan tokens, std::initializer_list<std::string_view> symbols) {
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (depth == 0 && std::ranges::find(symbols, std::string_view(tokens[i].text)) != symbols.end()) {
      return i;
    }
    depth += nesting_of(tokens[i]);
  }
  return tokens.size();
}

TokenSpan inside_brackets(TokenSpan tokens, std::size_t open) {
  const TokenSpan rest = tokens.subspan(open + 1);
  const std::size_t close = find_outside_brackets(rest, {")", "]", "}"});
  if (close == rest.size()) {
    throw FieldError(tokens[open].offset, "this bracket is never closed");
  }
  return rest.first(close);
}

std::vector<TokenSpan> split_at(TokenSpan tokens, std::string_view separator) {
  std::vector<TokenSpan> parts;
  for (bool has_more = !tokens.empty(); has_more;) {
    const std::size_t end = find_outside_brackets(tokens, {separator});
    parts.push_back(tokens.first(end));
    has_more = end < tokens.size();
    tokens = tokens.subspan(has_more ? end + 1 : end);
  }
  return parts;
}

TokenLines lines_of_tokens(TokenSpan tokens) {
  TokenLines lines;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (i > 0 && tokens[i].directive != 0 && tokens[i].directive == tokens[i - 1].directive) {
      lines.text += tokens[i].is_spaced ? " " : "";
    } else {
      lines.text += i > 0 ? "\n" : "";
      lines.first_tokens.push_back(i);
    }
    lines.text += tokens[i].text;
  }
  lines.text += "\n";
  return lines;
}

}  // namespace warpglass::raytracer
