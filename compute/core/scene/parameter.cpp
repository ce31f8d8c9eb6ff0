#include "compute/core/scene/parameter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "compute/core/text.hpp"

namespace warpglass {
namespace {

constexpr std::size_t max_choices_named = 8;

bool is_whole(Type type) {
  return type == Type::integer || type == Type::integers;
}

bool has_decimal_comma(std::string_view text) {
  return std::ranges::count(text, ',') == 1 &&
         text.find_first_not_of("0123456789,+-eE") == std::string_view::npos;
}

std::string number_text(const Parameter& parameter, double number) {
  const bool whole = is_whole(parameter.type) && number == std::floor(number) && std::abs(number) < 1e15;
  return whole ? fmt::format("{:.0f}", number) : exact_text(number);
}

std::string range_text(const Parameter& parameter) {
  const Range range = parameter.range;
  if (!std::isfinite(range.low) && !std::isfinite(range.high)) {
    return "";
  }
  return fmt::format(" from {} to {}", number_text(parameter, range.low), number_text(parameter, range.high));
}

bool suits(const Parameter& parameter, double number) {
  return std::isfinite(number) && number >= parameter.range.low && number <= parameter.range.high &&
         (!is_whole(parameter.type) || number == std::floor(number));
}

/// A list of any length may be empty if its default is.
std::size_t shortest_list(const Parameter& parameter) {
  return parameter.initial == Value(Numbers{}) ? 0 : 1;
}

bool suits(const Parameter& parameter, const Numbers& numbers) {
  const bool right_length = parameter.length == 0 ? numbers.size() >= shortest_list(parameter) &&
                                                        numbers.size() <= longest_number_list
                                                  : std::ssize(numbers) == parameter.length;
  return right_length &&
         std::all_of(numbers.begin(), numbers.end(), [&](double number) { return suits(parameter, number); });
}

/// Whether the numbers make a valid tensor. The parameter's range applies to the diagonal only.
bool suits_tensor(const Parameter& parameter, const Numbers& numbers) {
  const std::size_t count = numbers.size();
  bool fits = (count == 1 || (count % 3 == 0 && count > 0)) && std::ssize(numbers) <= parameter.length;
  for (std::size_t i = 0; i < count; ++i) {
    const bool on_diagonal = count == 9 ? i % 4 == 0 : i < 3;
    fits = fits && (on_diagonal ? suits(parameter, numbers[i]) : std::isfinite(numbers[i]));
  }
  return fits;
}

bool suits_rows(const Parameter& parameter, const Numbers& numbers) {
  Parameter list = parameter;
  list.length = 0;
  return numbers.empty() || (numbers.size() % parameter.length == 0 && suits(list, numbers));
}

bool is_line(const std::string& text, std::size_t longest) {
  return text.size() <= longest &&
         std::none_of(text.begin(), text.end(), [](unsigned char letter) { return letter < ' '; });
}

bool suits(const Parameter& parameter, const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  const auto* numbers = std::get_if<Numbers>(&value);
  switch (parameter.type) {
    case Type::tensor:
      return numbers != nullptr
                 ? suits_tensor(parameter, *numbers)
                 : std::holds_alternative<double>(value) && suits(parameter, std::get<double>(value));
    case Type::rows:
      return numbers != nullptr && suits_rows(parameter, *numbers);
    case Type::flag:
      return std::holds_alternative<bool>(value);
    case Type::integer:
    case Type::number:
      return std::holds_alternative<double>(value) && suits(parameter, std::get<double>(value));
    case Type::numbers:
    case Type::integers:
    case Type::color:
      return std::holds_alternative<Numbers>(value) && suits(parameter, std::get<Numbers>(value));
    case Type::decimal:
      return text != nullptr && text->size() <= longest_decimal && is_decimal(*text);
    case Type::choice:
      return text != nullptr && std::count(parameter.choices.begin(), parameter.choices.end(), *text) > 0;
    case Type::name:
      return text != nullptr && (!trimmed(*text).empty() || value == parameter.initial) &&
             is_line(*text, longest_name);
    case Type::text:
    case Type::file:
      return text != nullptr && is_line(*text, longest_text);
    case Type::code:
      return text != nullptr && text->size() <= longest_code;
    case Type::reference:
      return text != nullptr;
  }
  return false;
}

std::optional<Numbers> parse_numbers(std::string_view text) {
  constexpr std::string_view separators = ",; \t[]";
  Numbers numbers;
  std::size_t start = text.find_first_not_of(separators);
  while (start != std::string_view::npos) {
    const std::size_t end = text.find_first_of(separators, start);
    const auto number = parse_number(text.substr(start, end - start));
    if (!number) {
      return std::nullopt;
    }
    numbers.push_back(*number);
    start = text.find_first_not_of(separators, end);
  }
  return numbers;
}

}  // namespace

const Parameter* Section::find(std::string_view parameter_key) const {
  const auto found = std::find_if(parameters.begin(), parameters.end(),
                                  [&](const Parameter& parameter) { return parameter.key == parameter_key; });
  return found == parameters.end() ? nullptr : &*found;
}

std::vector<std::string> Section::keys() const {
  std::vector<std::string> all;
  for (const Parameter& parameter : parameters) {
    if (std::find(all.begin(), all.end(), parameter.key) == all.end()) {
      all.push_back(parameter.key);
    }
  }
  return all;
}

Parameter point_parameter(const char* key, const char* label, Numbers initial, const char* help,
                          Condition when) {
  return {.key = key,
          .label = label,
          .type = Type::numbers,
          .initial = std::move(initial),
          .unit = "m",
          .range = any_coordinate,
          .when = std::move(when),
          .help = help};
}

std::vector<Section> with_labels(std::vector<Section> sections) {
  const auto is_referred_to = [&](const Section& list) {
    return std::ranges::any_of(sections, [&](const Section& section) {
      return std::ranges::count(section.parameters, list.key, &Parameter::refers_to) > 0;
    });
  };
  for (Section& section : sections) {
    std::vector<Parameter>& parameters = section.parameters;
    // A list that exists to be named by others, as materials do, has no shapes to hide.
    const bool has_shapes = section.find("name") == nullptr || !is_referred_to(section);
    if (section.is_list() && section.find("name") == nullptr) {
      parameters.insert(parameters.begin(), {.key = "name",
                                             .label = "Name",
                                             .type = Type::name,
                                             .initial = "",
                                             .help = "What the window calls it."});
    }
    if (section.is_list() && has_shapes) {
      parameters.push_back({.key = "hidden",
                            .label = "Hidden",
                            .type = Type::flag,
                            .initial = false,
                            .help = "Leaves it out of the geometry view. It is still simulated."});
    }
    for (Parameter& parameter : parameters) {
      parameter.is_label = section.is_list() && (parameter.key == "name" || parameter.key == "hidden");
      parameter.live = parameter.live || parameter.is_label;
    }
  }
  return sections;
}

std::string_view type_name(Type type) {
  constexpr std::array names{"flag",     "integer", "number", "decimal", "numbers",
                             "integers", "color",   "choice", "name",    "reference",
                             "text",     "tensor",  "rows",   "file",    "code"};
  return names.at(static_cast<std::size_t>(type));
}

std::string expectation(const Parameter& parameter) {
  const std::string noun = is_whole(parameter.type) ? "whole number" : "number";
  switch (parameter.type) {
    case Type::flag:
      return "true or false";
    case Type::integer:
    case Type::number:
      return "a " + noun + range_text(parameter);
    case Type::numbers:
    case Type::integers:
    case Type::color:
      return parameter.length == 0 ? fmt::format("a list of {} to {} {}s{}", shortest_list(parameter),
                                                 longest_number_list, noun, range_text(parameter))
                                   : fmt::format("{} {}s{}", parameter.length, noun, range_text(parameter));
    case Type::decimal:
      return fmt::format("a decimal number of up to {} digits", longest_decimal);
    case Type::choice:
      return fmt::format("one of {}", fmt::join(parameter.choices, ", "));
    case Type::name:
      return fmt::format("a name of {} to {} bytes", parameter.initial == Value("") ? "up" : "1",
                         longest_name);
    case Type::text:
      return "a line of text";
    case Type::tensor:
      return fmt::format(
          "a number{}, or 3 for x, y and z{}", range_text(parameter),
          parameter.length == 9 ? ", or 6 (xx, yy, zz, xy, xz, yz) or 9 for a symmetric tensor" : "");
    case Type::rows:
      return fmt::format("rows of {} numbers{}", parameter.length, range_text(parameter));
    case Type::file:
      return "a file's path";
    case Type::code:
      return fmt::format("code of up to {} bytes", longest_code);
    case Type::reference:
      if (parameter.choices.size() > max_choices_named) {
        return fmt::format("the name of a {}, or a built-in one such as {}", parameter.refers_to,
                           parameter.choices.front());
      }
      return fmt::format("the name of a {}{}{}", parameter.refers_to,
                         parameter.choices.empty() ? "" : ", or ", fmt::join(parameter.choices, ", or "));
  }
  return "";
}

std::optional<std::string> validation_error(const Parameter& parameter, const Value& value) {
  if (suits(parameter, value)) {
    return std::nullopt;
  }
  std::string shown = display_text(parameter, value);
  if (const auto* text = std::get_if<std::string>(&value)) {
    shown = in_quotes(shown) + (has_decimal_comma(*text) ? "; write a decimal point, not a comma" : "");
  } else if (const auto* numbers = std::get_if<Numbers>(&value)) {
    shown = numbers->size() > 8 ? fmt::format("these {} numbers", numbers->size()) : "[" + shown + "]";
  }
  return fmt::format("expected {}, not {}", expectation(parameter), shown);
}

std::string display_text(const Parameter& parameter, const Value& value) {
  if (const auto* flag = std::get_if<bool>(&value)) {
    return *flag ? "true" : "false";
  }
  if (const auto* number = std::get_if<double>(&value)) {
    return number_text(parameter, *number);
  }
  if (const auto* text = std::get_if<std::string>(&value)) {
    return *text;
  }
  std::string list;
  int count = 0;
  for (const double number : std::get<Numbers>(value)) {
    const bool starts_row = parameter.type == Type::rows && count++ % parameter.length == 0;
    list += (list.empty() ? "" : (starts_row ? "; " : ", ")) + number_text(parameter, number);
  }
  return list;
}

Value value_from_text(const Parameter& parameter, std::string_view text) {
  if (parameter.type == Type::code) {
    return std::string(text);
  }
  text = trimmed(text);
  if (parameter.type == Type::flag && (text == "true" || text == "false")) {
    return text == "true";
  }
  if (std::holds_alternative<double>(parameter.initial)) {
    if (const auto number = parse_number(text)) {
      return *number;
    }
  }
  if (std::holds_alternative<Numbers>(parameter.initial) || parameter.type == Type::tensor) {
    if (auto numbers = parse_numbers(text)) {
      return *std::move(numbers);
    }
  }
  return std::string(text);
}

}  // namespace warpglass
