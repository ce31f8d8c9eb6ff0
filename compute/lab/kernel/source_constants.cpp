#include "compute/lab/kernel/source_constants.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>

#include "compute/core/text.hpp"
#include "compute/lab/kernel/source_text.hpp"

namespace warpglass::lab {
namespace {

constexpr int max_evaluation_steps = 600;
constexpr double unknown = NAN;

/// The size of a type that is named in a cast or a sizeof, or 0 if it is no known type.
double size_of_type(std::string_view name) {
  static const std::map<std::string_view, double> sizes{
      {"char", 1},         {"short", 2}, {"half", 2},   {"int", 4},    {"unsigned", 4},
      {"unsigned int", 4}, {"uint", 4},  {"float", 4},  {"T", 4},      {"double", 8},
      {"size_t", 8},       {"long", 8},  {"float2", 8}, {"float4", 16}};
  const auto found = sizes.find(trimmed(name));
  return found == sizes.end() ? 0 : found->second;
}

}  // namespace

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items{""};
  int depth = 0;
  for (const char letter : text) {
    depth += letter == '(' || letter == '[' || letter == '{'
                 ? 1
                 : (letter == ')' || letter == ']' || letter == '}' ? -1 : 0);
    if (depth < 0 || letter == ';') {
      break;
    }
    if (letter == ',' && depth == 0) {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
  }
  std::transform(items.begin(), items.end(), items.begin(),
                 [](const std::string& item) { return std::string(trimmed(item)); });
  return items;
}

/// Recursive descent over + − * / and <<. What it does not know is NaN. Whole numbers divide as in C.
class SourceConstants::Parser {
 public:
  Parser(const SourceConstants& constants, std::string_view text) : constants_(constants), text_(text) {}

  double whole() {
    const double value = shift();
    return trimmed(text_).empty() ? value : unknown;
  }

 private:
  bool take(std::string_view token) {
    text_ = trimmed(text_);
    const bool is_there = text_.starts_with(token);
    text_.remove_prefix(is_there ? token.size() : 0);
    return is_there;
  }

  double shift() {
    const double value = sum();
    return take("<<") ? value * std::exp2(sum()) : value;
  }

  double sum() {
    double value = product();
    for (bool adds = false; (adds = take("+")) || take("-");) {
      value += adds ? product() : -product();
    }
    return value;
  }

  double product() {
    double value = factor();
    for (bool multiplies = false; (multiplies = take("*")) || take("/");) {
      const double other = factor();
      const bool is_whole = !has_reals_ && value == std::floor(value) && other == std::floor(other);
      value = multiplies ? value * other : (is_whole ? std::trunc(value / other) : value / other);
    }
    return value;
  }

  double factor() {
    if (++constants_.steps_ > max_evaluation_steps) {
      return unknown;
    }
    if (take("-")) {
      return -factor();
    }
    if (take("(")) {
      if (const std::size_t close = text_.find(')');
          close != std::string_view::npos && size_of_type(text_.substr(0, close)) > 0) {
        has_reals_ |= text_.starts_with("float") || text_.starts_with("double");
        text_.remove_prefix(close + 1);
        return factor();
      }
      const double value = shift();
      return take(")") ? value : unknown;
    }
    double value = 0;
    const bool is_number =
        !text_.empty() && (std::isdigit(static_cast<unsigned char>(text_[0])) != 0 || text_[0] == '.');
    const char* first = std::to_address(text_.begin());
    const std::size_t digits =
        is_number ? std::from_chars(first, first + text_.size(), value).ptr - first : 0;
    has_reals_ |= text_.find('.') < digits;
    text_.remove_prefix(digits);
    const auto* stop = std::find_if(text_.begin(), text_.end(), [](char letter) {
      return !is_identifier_letter(letter) && letter != '.';
    });
    const std::string name(text_.begin(), stop);
    text_.remove_prefix(name.size());
    if (is_number) {
      return name.find_first_not_of("fFuUlL") == std::string::npos ? value : unknown;
    }
    return take("(") ? call(lower_case(name)) : variable(name);
  }

  double call(const std::string& name) {
    if (name == "sizeof") {
      const double bytes = size_of_type(text_.substr(0, text_.find(')')));
      text_.remove_prefix(std::min(text_.size(), text_.find(')') + 1));
      return bytes > 0 ? bytes : unknown;
    }
    const double first = shift();
    const double second = take(",") ? shift() : unknown;
    if (!take(")") || std::isnan(first)) {
      return unknown;
    }
    if (name == "ceil") {
      return std::ceil(first);
    }
    const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
    return has("div") && (has("up") || has("ceil")) ? std::ceil(first / second) : unknown;
  }

  double variable(const std::string& name) const {
    if (const auto found = constants_.defined_.find(name); found != constants_.defined_.end()) {
      return found->second;
    }
    const std::size_t dot = name.find('.');
    const std::vector<std::string> parts = constants_.definition_of(name.substr(0, dot));
    const std::size_t axis =
        dot == std::string::npos ? 0 : std::string_view("xyz").find(name.substr(dot + 1));
    if (parts.empty() || axis > 2) {
      return unknown;
    }
    return axis < parts.size() ? Parser(constants_, parts[axis]).whole() : 1;
  }

  const SourceConstants& constants_;
  std::string_view text_;
  bool has_reals_ = false;
};

/// The expression that defines a name, or a dim3's one to three.
std::vector<std::string> SourceConstants::definition_of(const std::string& name) const {
  std::vector<std::size_t> uses = find_identifier(code_, name);
  // Of an array's items, the first stands for all.
  const bool is_array = !uses.empty() && code_.substr(uses.front() + name.size()).starts_with('[');
  std::reverse(uses.begin(), is_array ? uses.begin() : std::lower_bound(uses.begin(), uses.end(), place_));
  for (const std::size_t at : uses) {
    std::string_view rest = code_.substr(at + name.size());
    while (rest.starts_with('[') && rest.find(']') != std::string_view::npos) {
      rest.remove_prefix(rest.find(']') + 1);
    }
    const std::size_t statement = code_.find_last_of(";{}\n", at) + 1;
    const std::string_view start = trimmed(code_.substr(statement, at - statement));
    const std::string_view next = trimmed(rest.substr(0, 2000));
    if (start.starts_with('#') && start.ends_with("define") && !rest.starts_with('(')) {
      return {std::string(rest.substr(0, rest.find('\n')))};
    }
    if (next.starts_with('=') && !next.starts_with("==") && !start.ends_with('.')) {
      const std::string value = split_list(next.substr(1)).front();
      return value.starts_with("dim3") || value.starts_with('{')
                 ? split_list(value.substr(value.find_first_of("({") + 1))
                 : std::vector{value};
    }
    if ((next.starts_with('(') || next.starts_with('{')) && !find_identifier(start, "dim3").empty()) {
      return split_list(next.substr(1));
    }
  }
  return {};
}

std::optional<double> SourceConstants::number(std::string_view expression) const {
  steps_ = 0;
  const double value = Parser(*this, expression).whole();
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<Sides> SourceConstants::sides(std::string_view expression) const {
  constexpr double largest_side = 2147483647;
  expression = expression.ends_with(']') ? expression.substr(0, expression.find('[')) : expression;
  std::vector<std::string> parts{std::string(expression)};
  if (expression.starts_with("dim3")) {
    parts = split_list(expression.substr(expression.find_first_of("({") + 1));
  } else if (!defined_.contains(parts.front()) &&
             std::all_of(expression.begin(), expression.end(), is_identifier_letter) &&
             definition_of(parts.front()).size() > 1) {
    parts = definition_of(parts.front());
  }
  Sides sides{1, 1, 1};
  for (std::size_t axis = 0; axis < std::min(parts.size(), sides.size()); ++axis) {
    const double side = number(parts[axis]).value_or(0);
    if (side < 1 || side > largest_side) {
      return std::nullopt;
    }
    sides[axis] = static_cast<std::int64_t>(side);
  }
  return sides;
}

}  // namespace warpglass::lab
