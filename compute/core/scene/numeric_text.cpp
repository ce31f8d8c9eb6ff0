#include "compute/core/scene/numeric_text.hpp"

#include <algorithm>
#include <regex>

#include "compute/core/scene/variables.hpp"
#include "compute/core/text.hpp"

namespace warpglass {
namespace {

bool is_scalar(const Parameter& parameter) {
  return parameter.type == Type::number || parameter.type == Type::integer || parameter.type == Type::decimal;
}

bool is_numeric(const Parameter& parameter) {
  return is_scalar(parameter) || parameter.type == Type::tensor ||
         std::holds_alternative<Numbers>(parameter.initial);
}

std::string shown_number(const Parameter& parameter, std::size_t component, double number) {
  constexpr int every_digit = 17;
  if (parameter.automatic == number) {
    return automatic_word;
  }
  if (!std::isfinite(number) || (number == 0 && !is_scalar(parameter))) {
    return exact_text(number + 0.0);
  }
  // The form names a unit of counting, such as cells, beside the field.
  const std::string_view unit = unit_of(parameter, component);
  const bool is_physical = units::declared_unit(unit).dimension != units::Dimension{};
  if (parameter.type == Type::integer || parameter.type == Type::integers) {
    return number == std::floor(number) ? display_text(parameter, number)
                                        : units::quantity_text(number, "", every_digit);
  }
  return units::quantity_text(number, is_physical ? unit : "");
}

std::vector<std::string> shown_components(const Parameter& parameter, std::vector<std::string> components) {
  for (std::size_t i = 0; i < components.size(); ++i) {
    if (const auto number = parse_number(components[i])) {
      components[i] = shown_number(parameter, i, *number);
    }
  }
  return components;
}

/// An expression is worked out in doubles, which would silently drop a coordinate's further digits.
void require_double_precision(const std::string& expression, const units::Scope& scope) {
  const double value = units::evaluate(expression, scope).value;
  static const std::regex long_number(R"([1-9](\.?\d){17})");
  if (std::regex_search(expression, long_number) && value != 0) {
    throw units::Error("an expression keeps only 17 digits, so write this number alone");
  }
}

}  // namespace

Numbers numbers_of(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) {
    return {*number};
  }
  return std::holds_alternative<Numbers>(value) ? std::get<Numbers>(value) : Numbers{};
}

bool is_expression(const Parameter& parameter, const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr && is_numeric(parameter) && !(parameter.type == Type::decimal && is_decimal(*text));
}

std::string_view unit_of(const Parameter& parameter, std::size_t component) {
  const auto& columns = parameter.column_units;
  return columns.empty() ? parameter.unit : columns[component % columns.size()];
}

std::string join_components(const Parameter& parameter, const std::vector<std::string>& components) {
  std::string list;
  for (std::size_t i = 0; i < components.size(); ++i) {
    const bool starts_row = parameter.type == Type::rows && i % parameter.length == 0;
    list += (i == 0 ? "" : (starts_row ? "; " : ", ")) + components[i];
  }
  return list;
}

std::vector<std::string> components_of(const Parameter& parameter, std::string_view text) {
  std::vector<std::string> components =
      is_scalar(parameter) ? std::vector{std::string(trimmed(text))} : units::split_list(text);
  for (std::string& component : components) {
    if (const auto number = parse_number(component)) {
      component = display_text(parameter, *number);
    }
  }
  return components;
}

std::vector<std::string> components_of(const Entry& entry, std::string_view key) {
  const Parameter& parameter = entry.parameter(key);
  const std::string text = display_text(parameter, entry.source(key));
  return text.empty() ? std::vector<std::string>() : components_of(parameter, text);
}

Value evaluate_for(const Parameter& parameter, std::string_view text, const units::Scope& scope) {
  std::vector<std::string> components = components_of(parameter, text);
  if (components.size() == 1 && components.front() == automatic_word && !is_scalar(parameter)) {
    components.resize(std::max(parameter.length, 1), automatic_word);
  }

  Numbers numbers;
  for (const std::string& component : components) {
    if (const auto number = component == automatic_word && parameter.automatic ? parameter.automatic
                                                                               : parse_number(component)) {
      numbers.push_back(*number);
    } else {
      numbers.push_back(
          units::number_in(units::evaluate(component, scope), unit_of(parameter, numbers.size())));
    }
  }
  if (parameter.type == Type::decimal) {
    require_double_precision(components.front(), scope);
    return exact_text(numbers.front());
  }
  const bool is_single = is_scalar(parameter) || (parameter.type == Type::tensor && numbers.size() == 1);
  return is_single ? Value(numbers.front()) : Value(numbers);
}

std::string form_text(const Entry& entry, std::string_view key) {
  const Parameter& parameter = entry.parameter(key);
  if (!is_numeric(parameter) || parameter.type == Type::decimal ||
      std::holds_alternative<std::string>(entry.value(key))) {
    return display_text(parameter, entry.source(key));
  }
  const std::vector<std::string> shown = shown_components(parameter, components_of(entry, key));
  const bool is_automatic = !shown.empty() && std::ranges::count(shown, automatic_word) == std::ssize(shown);
  return is_automatic ? automatic_word : join_components(parameter, shown);
}

Value value_from_form(const Entry& entry, std::string_view key, std::string_view text) {
  const Parameter& parameter = entry.parameter(key);
  if (parameter.automatic && (trimmed(text).empty() || trimmed(text) == automatic_word)) {
    return evaluate_for(parameter, automatic_word, {});
  }
  // "2,45 GHz" would otherwise be two frequencies.
  static const std::regex decimal_comma(R"( *-?\d+,\d+ *[^\d ,;.].*)");
  const bool has_decimal_comma =
      text.size() < longest_name && std::regex_match(text.begin(), text.end(), decimal_comma);
  Value value = value_from_text(parameter, text);
  if (!is_expression(parameter, value) || parameter.type == Type::decimal) {
    return value;
  }
  if (has_decimal_comma && !is_scalar(parameter)) {
    return "(" + std::string(trimmed(text)) + ")";
  }

  std::vector<std::string> typed = components_of(parameter, text);
  const std::vector<std::string> exact = components_of(entry, key);
  const std::vector<std::string> shown = shown_components(parameter, exact);
  for (std::size_t i = 0; i < std::min(typed.size(), shown.size()); ++i) {
    typed[i] = typed[i] == shown[i] ? exact[i] : typed[i];
  }
  return join_components(parameter, typed);
}

std::string evaluated_text(const Entry& entry, std::string_view key) {
  const Parameter& parameter = entry.parameter(key);
  const Numbers numbers = numbers_of(entry.value(key));
  std::vector<std::string> shown;
  shown.reserve(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    shown.push_back(shown_number(parameter, i, numbers[i]));
  }
  const std::string text = join_components(parameter, shown);
  return entry.record().expressions.contains(key) && text != form_text(entry, key) &&
                 form_text(entry, key) != automatic_word
             ? text
             : "";
}

}  // namespace warpglass
