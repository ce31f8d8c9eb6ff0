#include "compute/raytracer/sdf/tokens.hpp"

#include <algorithm>
#include <charconv>

#include "compute/raytracer/sdf/program.hpp"

namespace warpglass::raytracer {
namespace {

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool is_in_name(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

Token token_at(std::string_view rest, std::size_t offset) {
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    float number = 0;
    auto [end, error] = std::from_chars(rest.begin(), rest.end(), number);
    if (error != std::errc{}) {
      throw ExpressionError(offset, "this number does not fit a float");
    }
    end += end != rest.end() && (*end == 'f' || *end == 'F') ? 1 : 0;
    return {Token::Kind::number, {rest.begin(), end}, offset, number};
  }
  if (is_in_name(rest[0])) {
    return {
        Token::Kind::name, {rest.begin(), std::find_if_not(rest.begin(), rest.end(), is_in_name)}, offset};
  }
  for (const std::string_view symbol : {"+=", "-=", "*=", "/=", "<=", ">=", "+", "-", "*", "/", "<",
                                        ">",  "=",  "?",  ":",  "(",  ")",  "{", "}", ",", ";", "."}) {
    if (rest.starts_with(symbol)) {
      return {Token::Kind::symbol, symbol, offset};
    }
  }
  throw ExpressionError(offset, rest[0] == '^'   ? "there is no ^; write pow(a, b)"
                                : rest[0] == '%' ? "there is no %; write mod(a, b)"
                                                 : "this character means nothing here");
}

}  // namespace

std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    if (static_cast<unsigned char>(rest[0]) <= ' ') {
      ++at;
    } else if (rest.starts_with("//")) {
      at = text.find('\n', at);
    } else if (rest.starts_with("/*")) {
      if (rest.find("*/", 2) == std::string_view::npos) {
        throw ExpressionError(at, "this comment never ends");
      }
      at += rest.find("*/", 2) + 2;
    } else {
      at += tokens.emplace_back(token_at(rest, at)).text.size();
    }
  }
  tokens.push_back(
      {Token::Kind::end, "", tokens.empty() ? 0 : tokens.back().offset + tokens.back().text.size()});
  return tokens;
}

}  // namespace warpglass::raytracer
