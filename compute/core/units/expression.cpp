#include "compute/core/units/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>

#include "compute/core/text.hpp"
#include "compute/core/units/tokens.hpp"

namespace warpglass::units {
namespace {

std::optional<Quantity> find_constant(std::string_view name) {
  constexpr Quantity speed_of_light{299'792'458, {1, 0, -1}, true};
  static const std::map<std::string_view, Quantity> constants{
      {"pi", {std::numbers::pi}},
      {"π", {std::numbers::pi}},
      {"c", speed_of_light},
      {"c0", speed_of_light},
      {"eps0", {8.8541878128e-12, {-3, -1, 4, 2}, true}},
      {"mu0", {1.25663706212e-6, {1, 1, -2, -2}, true}}};
  const auto found = constants.find(name);
  return found == constants.end() ? std::nullopt : std::optional(found->second);
}

/// A quantity with the dimension that two must share. A plain zero has any.
Quantity common_dimension(const Quantity& a, const Quantity& b, const char* verb) {
  if (a.dimension != b.dimension && !is_plain_zero(a) && !is_plain_zero(b)) {
    throw Error(fmt::format("{} and {} cannot be {}", dimension_name(a.dimension),
                            dimension_name(b.dimension), verb));
  }
  return {0, is_plain_zero(a) ? b.dimension : a.dimension, a.has_units || b.has_units};
}

Quantity sum(const Quantity& a, const Quantity& b) {
  constexpr double rounding = 4 * std::numeric_limits<double>::epsilon();
  Quantity total = common_dimension(a, b, "added");
  total.value = a.value + b.value;
  total.value = std::abs(total.value) < rounding * std::abs(a.value) ? 0 : total.value;
  return total;
}

Quantity quotient(const Quantity& a, const Quantity& b) {
  Quantity result = a * power(b, -1);
  result.value = a.value / b.value;
  return result;
}

double pure_number(const Quantity& quantity, std::string_view user) {
  if (quantity.dimension != Dimension{}) {
    throw Error(
        fmt::format("{} takes a number with no unit, not {}", user, dimension_name(quantity.dimension)));
  }
  return quantity.value;
}

using Function = double (*)(double);
using Functions = std::map<std::string_view, Function>;

Quantity call_with_one(std::string_view name, const Quantity& x) {
  static const Functions of_angles{{"sin", std::sin}, {"cos", std::cos}, {"tan", std::tan}};
  static const Functions to_angles{{"asin", std::asin}, {"acos", std::acos}, {"atan", std::atan}};
  static const Functions of_numbers{{"exp", std::exp},     {"log", std::log},     {"log10", std::log10},
                                    {"floor", std::floor}, {"round", std::round}, {"ceil", std::ceil}};
  if (name == "sqrt") {
    return power(x, 0.5);
  }
  if (name == "abs") {
    return {std::abs(x.value), x.dimension, x.has_units};
  }
  if (of_angles.contains(name)) {
    const double radians = x.dimension == angle ? x.value / degrees_per_radian : pure_number(x, name);
    const double value = of_angles.at(name)(radians);
    return {std::abs(value) < 1e-15 * std::abs(radians) ? 0 : value};  // so that cos(90°) is 0
  }
  if (to_angles.contains(name)) {
    return {degrees_per_radian * to_angles.at(name)(pure_number(x, name)), angle, true};
  }
  if (of_numbers.contains(name)) {
    return {of_numbers.at(name)(snapped(pure_number(x, name)))};
  }
  throw Error(in_quotes(name) + " is not a function of one value");
}

Quantity call(std::string_view name, const std::vector<Quantity>& arguments) {
  if (arguments.size() == 1) {
    return call_with_one(name, arguments.front());
  }
  if (name != "min" && name != "max") {
    throw Error(fmt::format("{} is not a function of {} values", in_quotes(name), arguments.size()));
  }
  Quantity best = arguments.front();
  for (const Quantity& each : arguments) {
    const double value = name == "min" ? std::min(best.value, each.value) : std::max(best.value, each.value);
    best = common_dimension(best, each, "compared");
    best.value = value;
  }
  return best;
}

/// Recursive descent. A unit binds tighter than a product, so "c / 2.45 GHz" is a length.
class Parser {
 public:
  Parser(std::string_view text, const Scope& scope) : tokens_(tokenize(text)), scope_(scope) {}

  Quantity run() {
    const Quantity value = terms();
    if (peek().kind != Token::Kind::end) {
      throw Error(peek().text == "," ? "write a decimal point, not a comma"
                                     : "an operator is missing before " + in_quotes(peek().text));
    }
    return value;
  }

 private:
  const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }

  bool take(std::initializer_list<std::string_view> symbols) {
    const bool found = peek().kind == Token::Kind::symbol && std::ranges::count(symbols, peek().text) > 0;
    next_ += found ? 1 : 0;
    return found;
  }

  Quantity terms() {
    Quantity value = factors();
    for (;;) {
      if (take({"+"})) {
        value = sum(value, factors());
      } else if (take({"-", "−"})) {
        value = sum(value, Quantity{-1} * factors());
      } else {
        return value;
      }
    }
  }

  Quantity factors() {
    Quantity value = measure(true);
    for (;;) {
      if (take({"*", "·", "×"})) {
        value = value * measure(true);
      } else if (take({"/"})) {
        value = quotient(value, measure(false));
      } else {
        return value;
      }
    }
  }

  double sign() {
    double product = 1;
    for (bool negative = false; (negative = take({"-", "−"})) || take({"+"});) {
      product *= negative ? -1 : 1;
    }
    return product;
  }

  /// "1/60 s", "3/8 in" and "pi/2 rad" are a fraction and then its unit.
  bool is_at_fraction() const {
    const auto is_whole = [](const Token& token) {
      return token.kind == Token::Kind::number &&
             token.text.find_first_not_of("0123456789") == std::string::npos;
    };
    return (is_whole(peek()) || peek().text == "pi" || peek().text == "π") && peek(1).text == "/" &&
           is_whole(peek(2)) && peek(3).kind == Token::Kind::unit;
  }

  Quantity measure(bool may_be_fraction) {
    Quantity value{sign()};
    if (may_be_fraction && is_at_fraction()) {
      value = value * primary();
      take({"/"});
      value = quotient(value, primary());
    } else {
      value = value * raised();
    }
    for (; peek().kind == Token::Kind::unit; ++next_) {
      value = value * peek().quantity;
      value.value = snapped(value.value);
    }
    return value;
  }

  Quantity raised() {
    const Quantity base = primary();
    if (take({"²"})) {
      return power(base, 2);
    }
    if (take({"³"})) {
      return power(base, 3);
    }
    if (!take({"^", "**"})) {
      return base;
    }
    const double exponent_sign = sign();
    return power(base, exponent_sign * pure_number(raised(), "a power"));
  }

  void close() {
    if (!take({")"})) {
      throw Error("a closing parenthesis is missing");
    }
  }

  Quantity primary() {
    if (take({"("})) {
      const Quantity value = terms();
      close();
      return value;
    }
    const Token token = peek();
    ++next_;
    if (token.kind == Token::Kind::number) {
      return token.quantity;
    }
    if (token.kind != Token::Kind::name) {
      throw Error("a value is missing" + (token.text.empty() ? "" : " before " + in_quotes(token.text)));
    }
    if (!take({"("})) {
      return named(token.text);
    }
    std::vector arguments{terms()};
    while (take({","})) {
      arguments.push_back(terms());
    }
    close();
    return call(token.text, arguments);
  }

  Quantity named(std::string_view name) const {
    // A lone letter is more likely a variable that is missing than a unit, but for those in "0.5 /s".
    const bool may_be_unit = name.size() > 1 || name == "s" || name == "m" || name == "K";
    for (const auto& value :
         {scope_.find(name), find_constant(name), may_be_unit ? find_unit(name) : std::nullopt}) {
      if (value) {
        return *value;
      }
    }
    throw Error(
        fmt::format("no variable is named {}. {}", in_quotes(name), suggestion(name, scope_.names())));
  }

  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  const Scope& scope_;
};

}  // namespace

Quantity evaluate(std::string_view expression, const Scope& scope) {
  if (expression.size() > longest_expression) {
    throw Error(fmt::format("an expression has at most {} bytes", longest_expression));
  }
  Quantity result = Parser(expression, scope).run();
  if (!std::isfinite(result.value)) {
    throw Error("its value is not a finite number");
  }
  result.value = snapped(result.value);
  return result;
}

Quantity declared_unit(std::string_view unit) {
  try {
    return unit.empty() ? Quantity{1} : evaluate(unit, {.find = find_unit});
  } catch (const Error&) {
    return {1};
  }
}

double number_in(const Quantity& quantity, std::string_view unit) {
  if (!quantity.has_units) {
    return quantity.value;
  }
  const Quantity wanted = declared_unit(unit);
  if (quantity.dimension != wanted.dimension) {
    throw Error(fmt::format("it is {}, and this takes {}", dimension_name(quantity.dimension),
                            dimension_name(wanted.dimension)));
  }
  return snapped(quantity.value / wanted.value);
}

std::vector<std::string_view> names_in(std::string_view expression) {
  std::vector<Token> tokens;
  try {
    tokens = tokenize(expression);
  } catch (const Error&) {
    return {};
  }
  std::vector<std::string_view> names;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (tokens[i].kind == Token::Kind::name && tokens[i + 1].text != "(") {
      names.push_back(tokens[i].text);
    }
  }
  return names;
}

std::string with_name_replaced(std::string expression, std::string_view from, std::string_view to) {
  std::string replaced;
  const char* copied = expression.data();
  for (const std::string_view name : names_in(expression)) {
    if (name == from) {
      replaced.append(copied, name.data() - copied).append(to);
      copied = name.data() + name.size();
    }
  }
  return replaced.append(expression, copied - expression.data());
}

std::vector<std::string> split_list(std::string_view list) {
  std::vector<std::string> items(1);
  int depth = 0;
  for (const char letter : list) {
    depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
    if ((letter == ',' || letter == ';') && depth == 0) {
      items.emplace_back();
    } else if (letter != '[' && letter != ']' && letter != '"') {
      items.back() += letter;
    }
  }
  for (std::string& item : items) {
    item = std::string(trimmed(item));
  }
  return items;
}

}  // namespace warpglass::units
