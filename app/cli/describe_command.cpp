#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/cli/commands.hpp"
#include "compute/core/scene/numeric_text.hpp"
#include "compute/core/simulation.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "compute/lab/kernel/kernel_parameters.hpp"
#include "widgets/figures/figure_style.hpp"

namespace warpglass {
namespace {

using Json = nlohmann::ordered_json;

std::string heading(const Section& section) {
  return section.is_list() ? "[[" + section.key + "]]" : "[" + section.key + "]";
}

/// The line that identifies a file of this type.
std::string identifyingLine(const SimulationType& type) {
  return type.create != nullptr ? "simulation = \"" + type.name + "\"" : heading(type.sections.front());
}

std::string defaultText(const Parameter& parameter) {
  const Numbers numbers = numbers_of(parameter.initial);
  if (!numbers.empty() && parameter.automatic == numbers.front()) {
    return fmt::format("\"{}\"", automatic_word);
  }
  return parameter.required ? "required" : toml_text(parameter, parameter.initial);
}

std::string meaning(const Section& section, const Parameter& parameter) {
  const Condition& when = parameter.when;
  const std::string only =
      when.key.empty() ? "" : fmt::format("When {} is {}: ", when.key, fmt::join(when.values, " or "));
  return only + parameter.help + (section.live || parameter.live ? " Live." : "");
}

Json toJson(const Section& section, const Parameter& parameter) {
  Json initial = std::visit([](const auto& value) { return Json(value); }, parameter.initial);
  if (parameter.type == Type::integer) {
    initial = initial.get<std::int64_t>();
  } else if (parameter.type == Type::integers) {
    initial = initial.get<std::vector<std::int64_t>>();
  }
  Json json{{"key", section.key + (section.is_list() ? ".N." : ".") + parameter.key},
            {"section", section.key},
            {"list", section.is_list()},
            {"label", parameter.label},
            {"type", type_name(parameter.type)},
            {"unit", parameter.unit},
            {"default", parameter.required ? Json() : initial},
            {"required", parameter.required},
            {"live", section.live || parameter.live},
            {"help", parameter.help}};
  if (std::isfinite(parameter.range.low)) {
    json["min"] = parameter.range.low;
    json["max"] = parameter.range.high;
  }
  if (!parameter.choices.empty()) {
    json["choices"] = parameter.choices;
  }
  if (!parameter.when.key.empty()) {
    json["when"] = {{parameter.when.key, parameter.when.values}};
  }
  return json;
}

void printJson(const SimulationType& type) {
  Json parameters = Json::array();
  for (const Section& section : type.sections) {
    for (const Parameter& parameter : section.parameters) {
      parameters.push_back(toJson(section, parameter));
    }
  }
  const Json description{{"simulation", type.name},
                         {"label", type.label},
                         {"rate_unit", type.rate_unit},
                         {"parameters", parameters}};
  fmt::print("{}\n", description.dump(2));
}

void printText(const SimulationType& type) {
  fmt::print("{}\n", identifyingLine(type));
  for (const Section& section : type.sections) {
    fmt::print("\n{}\n", heading(section));
    for (const Parameter& parameter : section.parameters) {
      fmt::print("  {}: {}{}; {}{}\n      {}\n", parameter.key, expectation(parameter),
                 parameter.unit.empty() ? "" : ", in " + parameter.unit, parameter.required ? "" : "default ",
                 defaultText(parameter), meaning(section, parameter));
    }
  }
}

void printMarkdown(const SimulationType& type) {
  fmt::print("## {}: `{}`\n", type.label, identifyingLine(type));
  for (const Section& section : type.sections) {
    fmt::print("\n### `{}`{}\n\n| Key | Takes | Unit | Default | Meaning |\n|---|---|---|---|---|\n",
               heading(section), section.is_list() ? fmt::format(", up to {}", section.max_items) : "");
    for (const Parameter& parameter : section.parameters) {
      fmt::print("| `{}` | {} | {} | {} | {} |\n", parameter.key, expectation(parameter), parameter.unit,
                 defaultText(parameter), meaning(section, parameter));
    }
  }
}

}  // namespace

void describeCommand(const std::string& simulation, DescriptionStyle style) {
  const std::array others{&lab::kernel_file_type(), &figureType()};
  const auto* other = std::ranges::find(others, simulation, &SimulationType::name);
  const SimulationType& type = other != others.end() ? **other : simulation_type(simulation);
  if (style == DescriptionStyle::json) {
    printJson(type);
  } else if (style == DescriptionStyle::markdown) {
    printMarkdown(type);
  } else {
    printText(type);
  }
}

}  // namespace warpglass
