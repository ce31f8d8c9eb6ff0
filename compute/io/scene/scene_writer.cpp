#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "compute/core/scene/numeric_text.hpp"
#include "compute/core/scene/variables.hpp"
#include "compute/core/simulation.hpp"
#include "compute/core/text.hpp"
#include "compute/io/scene/scene_text.hpp"

namespace warpglass {
namespace {

std::string basic_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : valid_utf8(text)) {
    if (letter == '"' || letter == '\\') {
      quoted += {'\\', letter};
    } else if (static_cast<unsigned char>(letter) < ' ' || letter == '\x7f') {
      quoted += fmt::format("\\u{:04x}", static_cast<int>(letter));
    } else {
      quoted += letter;
    }
  }
  return quoted + '"';
}

/// TOML tells 1 from 1.0, and so do the scripts that read these files.
std::string number_text(const Parameter& parameter, double number) {
  const std::string text = display_text(parameter, number);
  const bool whole = parameter.type == Type::integer || parameter.type == Type::integers;
  return whole || text.find_first_of(".en") != std::string::npos ? text : text + ".0";
}

}  // namespace

Value value_to_write(const Entry& entry, const Parameter& parameter, const std::string& folder) {
  namespace fs = std::filesystem;
  Value value = entry.source(parameter.key);
  const auto* text = std::get_if<std::string>(&value);
  if (parameter.type != Type::file || text == nullptr || text->empty() || fs::path(*text).is_absolute()) {
    return value;
  }
  std::error_code error;
  const fs::path whole = fs::weakly_canonical(fs::absolute(entry.file(parameter.key), error), error);
  const fs::path written = folder.empty() ? whole : fs::proximate(whole, folder, error);
  return error ? value : written.string();
}

std::vector<std::string> toml_components(const Parameter& parameter, const Value& value) {
  const std::string text = display_text(parameter, value);
  std::vector<std::string> components =
      text.empty() ? std::vector<std::string>() : components_of(parameter, text);
  for (std::string& component : components) {
    const auto number = parse_number(component);
    component = number ? number_text(parameter, *number) : basic_string(component);
  }
  return components;
}

std::string toml_text(const Parameter& parameter, const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  const bool is_list =
      std::holds_alternative<Numbers>(value) ||
      (is_expression(parameter, value) && *text != automatic_word &&
       (parameter.type == Type::tensor ? components_of(parameter, *text).size() > 1
                                       : std::holds_alternative<Numbers>(parameter.initial)));
  if (is_list) {
    std::string list;
    int count = 0;
    for (const std::string& component : toml_components(parameter, value)) {
      const bool starts_row = parameter.type == Type::rows && count++ % parameter.length == 0;
      list += (list.empty() ? "" : (starts_row ? "], [" : ", ")) + component;
    }
    return count > 0 ? "[[" + list + "]]" : "[" + list + "]";
  }
  if (const auto* number = std::get_if<double>(&value)) {
    return number_text(parameter, *number);
  }
  return text != nullptr ? basic_string(*text) : display_text(parameter, value);
}

std::pair<std::string, std::string> toml_pair(const Variable& variable) {
  const bool is_bare = std::ranges::all_of(
      variable.name, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
  const auto number = parse_number(variable.expression);
  return {is_bare && !variable.name.empty() ? variable.name : basic_string(variable.name),
          number && exact_text(*number) == variable.expression ? variable.expression
                                                               : basic_string(variable.expression)};
}

std::string scene_to_toml(const Scene& scene) {
  return scene_to_toml(scene, {});
}

std::string scene_to_toml(const Scene& scene, const std::string& folder) {
  std::string text =
      fmt::format("format = {}\nsimulation = {}\n", scene_format, basic_string(scene.type().name));
  if (!scene.title.empty()) {
    text += "title = " + basic_string(scene.title) + "\n";
  }
  if (!scene.description.empty()) {
    text += "description = " + basic_string(scene.description) + "\n";
  }
  text += scene.variables().all().empty() ? "" : "\n[variables]\n";
  for (const Variable& variable : scene.variables().all()) {
    const auto [key, value] = toml_pair(variable);
    text += fmt::format("{} = {}\n", key, value);
  }

  for (const Section& section : scene.type().sections) {
    for (const Entry& entry : scene.entries(section.key)) {
      text += section.is_list() ? "\n[[" + section.key + "]]\n" : "\n[" + section.key + "]\n";
      for (const Parameter& parameter : section.parameters) {
        const bool is_unset_label =
            parameter.is_label && !parameter.required && entry.value(parameter.key) == parameter.initial;
        if (entry.applies(parameter) && !is_unset_label) {
          text +=
              parameter.key + " = " + toml_text(parameter, value_to_write(entry, parameter, folder)) + "\n";
        }
      }
    }
  }
  return text;
}

}  // namespace warpglass
