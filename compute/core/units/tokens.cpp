#include "compute/core/units/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "compute/core/text.hpp"

namespace warpglass::units {
namespace {

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

/// The length of the operator or the superscript that starts the text, or 0.
std::size_t symbol_length(std::string_view text) {
  for (const std::string_view symbol :
       {"**", "+", "-", "*", "/", "^", "(", ")", ",", "·", "×", "−", "²", "³"}) {
    if (text.starts_with(symbol)) {
      return symbol.size();
    }
  }
  return 0;
}

std::string_view without_leading_blanks(std::string_view text) {
  // A no-break space comes with text that is copied from a data sheet.
  for (bool found = true; found;) {
    found = false;
    for (const std::string_view blank : {" ", "\t", "\u00a0", "\u202f"}) {
      if (text.starts_with(blank)) {
        text.remove_prefix(blank.size());
        found = true;
      }
    }
  }
  return text;
}

/// The word that starts the text. Letters outside ASCII count, as in "µm" and "λ".
std::string_view word_at(std::string_view text) {
  if (text.starts_with('%')) {
    return text.substr(0, 1);
  }
  std::size_t size = 0;
  for (; size < text.size(); ++size) {
    const std::string_view rest = text.substr(size);
    const char letter = static_cast<char>(rest.front() | 0x20);
    const bool is_letter =
        (letter >= 'a' && letter <= 'z') || rest.front() == '_' || (rest.front() & 0x80) != 0;
    if (!(is_letter || (size > 0 && is_digit(rest.front()))) || symbol_length(rest) > 0 ||
        without_leading_blanks(rest).size() < rest.size()) {
      break;
    }
  }
  return text.substr(0, size);
}

class Tokenizer {
 public:
  explicit Tokenizer(std::string_view text) : rest_(without_leading_blanks(text)) {}

  std::vector<Token> run() && {
    while (!rest_.empty()) {
      const std::string_view before = rest_;
      Token token = next();
      token.text = before.substr(0, before.size() - rest_.size());
      tokens_.push_back(token);
      rest_ = without_leading_blanks(rest_);
    }
    tokens_.push_back({Token::Kind::end, rest_});
    return std::move(tokens_);
  }

 private:
  bool take(std::string_view text) {
    const bool found = rest_.starts_with(text);
    rest_.remove_prefix(found ? text.size() : 0);
    return found;
  }

  bool follows_value() const {
    return !tokens_.empty() && (tokens_.back().kind != Token::Kind::symbol || tokens_.back().text == ")");
  }

  Token next() {
    if (const std::size_t size = symbol_length(rest_); size > 0) {
      rest_.remove_prefix(size);
      return {Token::Kind::symbol};
    }
    if (is_digit(rest_.front()) || rest_.front() == '.') {
      return {.kind = Token::Kind::number, .quantity = {number()}};
    }
    const std::string_view word = word_at(rest_);
    if (word.empty()) {
      throw Error(in_quotes(rest_.substr(0, 1)) + " has no meaning in an expression");
    }
    if (follows_value()) {
      return {.kind = Token::Kind::unit, .quantity = compound_unit()};
    }
    rest_.remove_prefix(word.size());
    return {Token::Kind::name};
  }

  double number() {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc{}) {
      throw Error(error == std::errc::result_out_of_range ? "a number is out of range"
                                                          : "a number is missing");
    }
    rest_ = {end, rest_.end()};
    return value;
  }

  Quantity unit_with_power() {
    const std::string_view word = word_at(rest_);
    const auto unit = find_unit(word);
    if (!unit) {
      throw Error(
          fmt::format("{} is not a unit. Units have their SI letter case, as in GHz and mm; to multiply "
                      "by a variable, write * before it",
                      in_quotes(word)));
    }
    rest_.remove_prefix(word.size());
    if (take("²")) {
      return power(*unit, 2);
    }
    if (take("³")) {
      return power(*unit, 3);
    }
    return take("^") || take("**") ? power(*unit, number()) : *unit;
  }

  Quantity compound_unit() {
    Quantity product = unit_with_power();
    for (;;) {
      const std::string_view before = rest_;
      const bool divides = take("/");
      if (!(divides || take("·")) || !find_unit(word_at(rest_))) {
        rest_ = before;
        return product;
      }
      product = product * power(unit_with_power(), divides ? -1 : 1);
    }
  }

  std::string_view rest_;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  return Tokenizer(text).run();
}

bool is_name(std::string_view word) {
  return !word.empty() && word != "%" && word != "°" && word_at(word) == word;
}

}  // namespace warpglass::units
