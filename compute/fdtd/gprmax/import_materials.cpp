#include <cmath>
#include <filesystem>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "compute/core/math/vec.hpp"
#include "compute/core/text.hpp"
#include "compute/fdtd/gprmax/importer.hpp"
#include "compute/fdtd/scene/parameters.hpp"
#include "compute/io/io.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass::fdtd::gprmax {
namespace {

// Fresh water at 25 °C, as one Debye pole.
constexpr double water_at_infinity = 4.9;
constexpr double water_rise = 78.23890625 - water_at_infinity;
constexpr double water_time = 5.089e-11 / (2 * pi);

/// A name that can stand in a list of labels.
std::string plain_name(std::string name) {
  constexpr std::size_t longest = 40;
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return (name.empty() || std::isalpha(name.front()) == 0 ? "m" : "") + name.substr(0, longest);
}

Command command_of(const Command& origin, std::string name, const Numbers& values,
                   const std::string& material) {
  Command command{std::move(name), "", {}, origin.place};
  std::ranges::transform(values, std::back_inserter(command.words),
                         [](double value) { return exact_text(value); });
  command.words.push_back(material);
  return command;
}

}  // namespace

void Importer::read_dispersive_averaging(const Command& command) {
  only(command.name, true);
  command.expect({1}, "y or n");
  averages_poles_ = is_yes(command, 0);
}

void Importer::read_magnetic_averaging(const Command& command) {
  only(command.name, true);
  if (lower_case(command.text) != "harmonic") {
    command.fail("only harmonic is supported. solver.convention = \"gprmax_3.1.7\" takes arithmetic means");
  }
}

void Importer::read_material(const Command& command) {
  command.expect({5}, "permittivity, conductivity, permeability, magnetic loss and a name");
  const std::string& name = command.words[4];
  if (materials_.contains(name)) {
    command.fail("a material is already named " + in_quotes(name));
  }
  if (lower_case(command.words[1]) == "inf") {
    materials_[name] = {"pec", "", true};
    return;
  }
  const std::string path = scene_.append("material", command.place);
  materials_[name] = {name == "vacuum" ? "vacuum of the model" : name, path};
  set(command, path + ".name", materials_[name].name);
  std::size_t index = 0;
  for (const char* key : {".permittivity", ".conductivity", ".permeability", ".magnetic_loss"}) {
    set(command, path + key, command.number(index++));
  }
}

Importer::Named& Importer::material(const Command& command, std::size_t index) {
  const auto found = materials_.find(command.words.at(index));
  if (found == materials_.end()) {
    command.fail("no material is named " + in_quotes(command.words[index]));
  }
  return found->second;
}

/// gprMax's damping is in 1/s, and a Lorentz pole's is half its line's width.
void Importer::read_poles(const Command& command) {
  const std::string kind = command.name.substr(command.name.rfind('_') + 1);
  const std::size_t width = kind == "lorentz" ? 3 : 2;
  const std::size_t count = width * command.whole_number(0, 1, 16);
  if (command.words.size() < count + 2) {
    command.fail(fmt::format("expected {} values for the poles, and then a material", count));
  }
  Numbers rows;
  for (std::size_t i = 1; i <= count; ++i) {
    rows.push_back(command.number(i) /
                   (kind == "debye" || i % width != 0 ? 1 : (kind == "drude" ? 2 * pi : pi)));
  }
  for (std::size_t i = count + 1; i < command.words.size(); ++i) {
    Named& named = material(command, i);
    if (std::exchange(named.has_poles, true) || named.path.empty()) {
      command.fail(in_quotes(command.words[i]) + " is built in, or has poles already");
    }
    set(command, named.path + "." + kind, rows);
  }
}

/// Three materials give the diagonal of a tensor.
std::string Importer::anisotropic_material(const Command& command, std::size_t first) {
  const std::string key =
      fmt::format("{} {} {}", command.words[first], command.words[first + 1], command.words[first + 2]);
  if (const auto known = materials_.find(key); known != materials_.end()) {
    return known->second.name;
  }
  const std::string path = scene_.append("material", command.place);
  for (const std::string property : {"permittivity", "conductivity", "permeability", "magnetic_loss"}) {
    Numbers diagonal;
    for (std::size_t i = first; i < first + 3; ++i) {
      const Named& part = material(command, i);
      const Value& value = part.path.empty() ? scene_.section("material").find(property)->initial
                                             : scene_.get(part.path + "." + property);
      diagonal.push_back(std::get<double>(value));
      if (part.is_metal || part.has_poles ||
          (property == "magnetic_loss" && diagonal.back() != diagonal.front())) {
        command.fail("three materials are supported only without pec, poles or differing magnetic losses");
      }
    }
    set(command, fmt::format("{}.{}", path, property),
        property == "magnetic_loss" ? Value(diagonal.front()) : Value(diagonal));
  }
  materials_[key] = {key.size() <= longest_name ? key : path, path};
  set(command, path + ".name", materials_[key].name);
  return materials_[key].name;
}

/// Adds a material that the model's own commands cannot name, and returns its key in `materials_`.
std::string Importer::add_material(const Command& origin, const std::string& name, const Numbers& base,
                                   const std::string& kind, const Numbers& poles) {
  std::string key = plain_name(name);
  while (materials_.contains(key)) {
    key = fmt::format("{}_{}", plain_name(name), ++renamed_);
  }
  read_material(command_of(origin, "material", base, key));
  if (!poles.empty()) {
    read_poles(command_of(origin, "add_dispersion_" + kind, poles, key));
  }
  return key;
}

std::string Importer::add_water(const Command& origin) {
  return add_material(origin, "water", {water_at_infinity, 0, 1, 0}, "debye", {1, water_rise, water_time});
}

std::string Importer::add_grass(const Command& origin) {
  return add_material(origin, "grass", {12.7174, 0, 1, 0}, "debye", {1, 18.5087 - 12.7174, 1.0793e-11});
}

void Importer::read_soil(const Command& command) {
  command.expect(
      {7},
      "the shares of sand and clay, the bulk and the particles' densities, two shares of water, and a name");
  if (command.number(3) <= 0 || command.number(4) < 0 || command.number(5) <= 0 ||
      command.number(5) < command.number(4)) {
    command.fail("the particles' density must be above 0, and the shares of water must rise from 0 or more");
  }
  if (!soils_.emplace(command.words[6], &command).second) {
    command.fail("a soil is already named " + in_quotes(command.words[6]));
  }
}

/// The mixing model of Peplinski, Ulaby and Dobson (1995), taken at 1.3 GHz, for evenly spaced shares of
/// water.
std::vector<std::string> Importer::add_soils(const Command& soil, int count) {
  constexpr double alpha = 0.65;
  const double sand = soil.number(0);
  const double clay = soil.number(1);
  const double density = soil.number(2);
  const double particles = soil.number(3);
  const double of_water = water_at_infinity + water_rise / (1 + square(2 * pi * 1.3e9 * water_time));
  const double of_solids = square(1.01 + 0.44 * particles) - 0.062;
  const double conductivity = 0.0467 + 0.2204 * density - 0.411 * sand + 0.6614 * clay;
  std::vector<std::string> keys;
  for (int bin = 0; bin < count; ++bin) {
    const double water = std::lerp(soil.number(4), soil.number(5), (bin + 0.5) / count);
    const double mixed = 1 + density / particles * (std::pow(of_solids, alpha) - 1) +
                         std::pow(water, 1.2748 - 0.519 * sand - 0.152 * clay) * std::pow(of_water, alpha) -
                         water;
    const double weight = std::pow(water, (1.33797 - 0.603 * sand - 0.166 * clay) / alpha);
    const Numbers base{1.15 * std::pow(mixed, 1 / alpha) - 0.68 - weight * water_rise,
                       weight * conductivity * (particles - density) / (particles * water), 1, 0};
    keys.push_back(add_material(soil, fmt::format("{}{}", soil.words[6].substr(0, 7), bin + 1), base, "debye",
                                {1, weight * water_rise, water_time}));
  }
  return keys;
}

/// Entries of a version 4 database. Those that stand for a mean of others get an empty key.
std::vector<std::string> Importer::add_from_database(const Command& command, const std::string& path,
                                                     const std::vector<std::string>& entries) {
  static const std::map<std::string, std::vector<const char*>> pole_keys{
      {"constant", {}},
      {"debye", {"relative_permittivity_difference", "relaxation_time_s"}},
      {"lorentz",
       {"relative_permittivity_difference", "resonance_frequency_hz", "damping_coefficient_per_s"}},
      {"drude", {"plasma_frequency_hz", "collision_frequency_per_s"}}};
  const std::string text = read_text_file(path, "a database of materials", largest_scene_bytes);
  std::vector<std::string> keys;
  try {
    const nlohmann::json database = nlohmann::json::parse(text).at("materials");
    for (const std::string& entry : entries) {
      if (!database.contains(entry)) {
        command.fail(fmt::format("{} has no material {}", in_quotes(path), in_quotes(entry)));
      }
      const nlohmann::json& own = database[entry];
      const std::string name = own.value("name", entry);
      const std::string model = own.value("model", "constant");
      if (command.name == "geometry_objects_read" && name.find('+') != std::string::npos) {
        keys.emplace_back();
        continue;
      }
      if (model == "builtin" && materials_.contains(own.value("builtin", ""))) {
        keys.push_back(own["builtin"]);
        continue;
      }
      if (!pole_keys.contains(model) ||
          (own.contains("metadata") && (own["metadata"].contains("directional_materials") ||
                                        own["metadata"].contains("surface_impedance_model")))) {
        command.fail(
            fmt::format("{} is not supported: only isotropic materials that are constant, or have Debye, "
                        "Lorentz or Drude poles",
                        in_quotes(name)));
      }
      const auto base = [&](const char* key, double absent) {
        const nlohmann::json value = own.at("base").value(key, nlohmann::json(absent));
        return value == "inf" ? std::numeric_limits<double>::infinity() : value.get<double>();
      };
      Numbers poles;
      for (const nlohmann::json& pole : own.value("poles", nlohmann::json::array())) {
        poles.resize(std::max<std::size_t>(poles.size(), 1));
        ++poles.front();
        for (const char* key : pole_keys.at(model)) {
          poles.push_back(pole.at(key));
        }
      }
      keys.push_back(
          add_material(command, name,
                       {base("relative_permittivity", 1), base("electric_conductivity_s_per_m", 0),
                        base("relative_permeability", 1), base("magnetic_conductivity_s_per_m", 0)},
                       model, poles));
    }
  } catch (const nlohmann::json::exception& error) {
    command.fail(
        fmt::format("{} is not a database of materials: {}", in_quotes(path), valid_utf8(error.what())));
  }
  return keys;
}

void Importer::read_database_material(const Command& command) {
  command.expect({2, 3}, "a database, an entry, and perhaps a name");
  const std::string key =
      add_from_database(command, path_of(file_named(command, command.words[0] + ".json")), {command.words[1]})
          .front();
  if (key != command.words.back() && !materials_.emplace(command.words.back(), materials_.at(key)).second) {
    command.fail("a material is already named " + in_quotes(command.words.back()));
  }
}

/// Version 3's list, in which the materials are numbered in their order.
std::vector<std::string> Importer::add_from_list(const std::string& path) {
  std::vector<std::string> keys;
  std::map<std::string, std::string> key_of;
  for (Command& command : read_commands(path)) {
    if (command.name == "material") {
      command.expect({5}, "permittivity, conductivity, permeability, magnetic loss and a name");
      const double conductivity =
          lower_case(command.words[1]) == "inf" ? std::numeric_limits<double>::infinity() : command.number(1);
      const std::string& name = command.words[4];
      keys.push_back(key_of[name] = name.find('+') != std::string::npos
                                        ? ""
                                        : add_material(command, name,
                                                       {command.number(0), conductivity, command.number(2),
                                                        command.number(3)}));
    } else if (command.name.starts_with("add_dispersion_") && handlers().contains(command.name)) {
      std::ranges::transform(command.words, command.words.begin(), [&](const std::string& word) {
        return key_of.contains(word) ? key_of[word] : word;
      });
      read_poles(command);
    }
  }
  return keys;
}

}  // namespace warpglass::fdtd::gprmax
