#include <fmt/format.h>

#include <filesystem>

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
  const Value& value = entry.value(parameter.key);
  const auto* text = std::get_if<std::string>(&value);
  if (parameter.type != Type::file || text == nullptr || text->empty() || fs::path(*text).is_absolute()) {
    return value;
  }
  std::error_code error;
  const fs::path whole = fs::weakly_canonical(fs::absolute(entry.file(parameter.key), error), error);
  const fs::path written = folder.empty() ? whole : fs::proximate(whole, folder, error);
  return error ? value : written.string();
}

std::string toml_text(const Parameter& parameter, const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    return basic_string(*text);
  }
  if (const auto* number = std::get_if<double>(&value)) {
    return number_text(parameter, *number);
  }
  if (const auto* numbers = std::get_if<Numbers>(&value)) {
    std::string list;
    int count = 0;
    for (const double number : *numbers) {
      const bool starts_row = parameter.type == Type::rows && count++ % parameter.length == 0;
      list += (list.empty() ? "" : (starts_row ? "], [" : ", ")) + number_text(parameter, number);
    }
    return count > 0 ? "[[" + list + "]]" : "[" + list + "]";
  }
  return display_text(parameter, value);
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
  for (const Section& section : scene.type().sections) {
    for (const Entry& entry : scene.entries(section.key)) {
      text += section.is_list() ? "\n[[" + section.key + "]]\n" : "\n[" + section.key + "]\n";
      for (const Parameter& parameter : section.parameters) {
        if (entry.applies(parameter)) {
          text +=
              parameter.key + " = " + toml_text(parameter, value_to_write(entry, parameter, folder)) + "\n";
        }
      }
    }
  }
  return text;
}

}  // namespace warpglass
