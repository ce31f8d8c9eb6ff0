#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "compute/core/simulation.hpp"
#include "compute/core/text.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "compute/io/scene/toml_document.hpp"

namespace warpglass {
namespace {

std::optional<double> as_number(const toml::node& node) {
  if (const auto* integer = node.as_integer()) {
    return static_cast<double>(integer->get());
  }
  return node.value_exact<double>();
}

std::optional<Numbers> as_numbers(const toml::array& array) {
  Numbers numbers;
  for (const toml::node& element : array) {
    const auto number = as_number(element);
    if (!number) {
      return std::nullopt;
    }
    numbers.push_back(*number);
  }
  return numbers;
}

/// A list of rows of one width, as one list.
std::optional<Numbers> as_rows(const toml::array& array, std::size_t width) {
  Numbers numbers;
  for (const toml::node& element : array) {
    const auto row = element.is_array() ? as_numbers(*element.as_array()) : std::nullopt;
    if (!row || row->size() != width) {
      return std::nullopt;
    }
    numbers.insert(numbers.end(), row->begin(), row->end());
  }
  return numbers;
}

/// Copies a TOML document's values into a scene.
class Reader {
 public:
  /// An override has no lines to name, and edits the scene as a form does.
  Reader(std::string_view text, std::string source, bool is_override)
      : text_(text), source_(std::move(source)), is_override_(is_override) {}

  SourceLocation place(const toml::node& node) const {
    return {source_, is_override_ ? 0 : static_cast<int>(node.source().begin.line)};
  }

  void read_top_level(Scene& scene, const std::string& key, const toml::node& node) const {
    if (key == "title" || key == "description") {
      const auto text = node.value_exact<std::string>();
      if (!text) {
        throw InputError(place(node), key, "expected text in quotes");
      }
      (key == "title" ? scene.title : scene.description) = *text;
    } else if (scene.section(key, place(node)).is_list()) {
      read_list(scene, key, node);
    } else {
      scene.mark_table(key, place(node));
      read_table(scene, key, node);
    }
  }

  void read_table(Scene& scene, const std::string& path, const toml::node& node) const {
    const toml::table* table = node.as_table();
    if (table == nullptr) {
      throw InputError(place(node), path, fmt::format("expected a table, written [{}]", path));
    }
    for (const auto& [key, value] : *table) {
      const std::string value_path = path + "." + std::string(key.str());
      scene.set(value_path, read_value(scene, value_path, value), place(value));
    }
  }

  Value read_value(const Scene& scene, const std::string& path, const toml::node& node) const {
    const auto [entry, key] = scene.locate(path, place(node));
    const Parameter& parameter = entry.parameter(key);
    if (const auto flag = node.value_exact<bool>()) {
      return *flag;
    }
    if (const auto text = node.value_exact<std::string>()) {
      return parameter.type == Type::decimal ? std::string(trimmed(*text)) : *text;
    }
    if (const auto number = as_number(node)) {
      return parameter.type == Type::decimal ? Value(digits_as_written(node, *number)) : Value(*number);
    }
    if (const toml::array* array = node.as_array()) {
      auto numbers = as_numbers(*array);
      if (!numbers &&
          (parameter.type == Type::rows || (parameter.type == Type::tensor && array->size() == 3))) {
        numbers = as_rows(*array, parameter.type == Type::rows ? parameter.length : 3);
      }
      if (numbers) {
        return *std::move(numbers);
      }
    }
    const char* found =
        node.is_array() ? "a list that holds other things" : (node.is_table() ? "a table" : "a date");
    throw InputError(place(node), path, fmt::format("expected {}, not {}", expectation(parameter), found));
  }

 private:
  void read_list(Scene& scene, const std::string& key, const toml::node& node) const {
    const toml::array* items = node.as_array();
    if (items == nullptr || !(items->empty() || items->is_array_of_tables())) {
      throw InputError(place(node), key, fmt::format("expected a list of tables, each written [[{}]]", key));
    }
    while (scene.count(key) > 0) {
      scene.remove(key, scene.count(key) - 1);
    }
    for (const toml::node& item : *items) {
      read_table(scene, scene.append(key, place(item)), item);
    }
  }

  /// A number's digits from the source text, which may have more than a double holds.
  std::string digits_as_written(const toml::node& node, double number) const {
    std::string_view rest = text_;
    for (unsigned line = 1; line < node.source().begin.line; ++line) {
      rest.remove_prefix(rest.find('\n') + 1);
    }
    rest.remove_prefix(std::min<std::size_t>(rest.size(), node.source().begin.column - 1));
    std::string digits(rest.substr(0, rest.find_first_not_of("+-0123456789._eE")));
    std::erase(digits, '_');
    return is_decimal(digits) && parse_number(digits).value_or(0) == number ? digits : exact_text(number);
  }

  std::string_view text_;
  std::string source_;
  bool is_override_;
};

void check_format(const toml::table& document, const Reader& reader, const std::string& source,
                  const char* noun) {
  const toml::node* format = document.get("format");
  if (format == nullptr) {
    throw InputError({source, 1}, "format",
                     fmt::format("missing; a {} starts with format = {}", noun, scene_format));
  }
  const double version = as_number(*format).value_or(0);
  if (version != scene_format) {
    throw InputError(
        reader.place(*format), "format",
        version > scene_format
            ? fmt::format("this {} needs a newer Warpglass; this one reads format {}", noun, scene_format)
            : fmt::format("expected the number {}, without quotes", scene_format));
  }
}

Scene read_tables(const toml::table& document, const Reader& reader, const SimulationType& type) {
  Scene scene(type);
  scene.source = reader.place(document).source;
  scene.folder = std::filesystem::path(scene.source).parent_path().string();
  for (const auto& [key, node] : document) {
    if (key != "format" && key != "simulation") {
      reader.read_top_level(scene, std::string(key.str()), node);
    }
  }
  return scene;
}

/// Adds an item if `path` leads into the one just past its list's end. Returns whether it names a whole item.
bool prepare_item(Scene& scene, const std::string& path, const SourceLocation& place) {
  const Section& section = scene.section(path.substr(0, path.find('.')), place);
  if (!section.is_list()) {
    return false;
  }
  if ((path + ".").starts_with(fmt::format("{}.{}.", section.key, scene.count(section.key)))) {
    scene.append(section.key, place);
  }
  return std::count(path.begin(), path.end(), '.') == 1;
}

}  // namespace

Scene parse_scene(std::string_view text, const std::string& source) {
  const toml::table document = parse_toml(text, source);
  const Reader reader(text, source, false);
  check_format(document, reader, source, "scene");

  const toml::node* simulation = document.get("simulation");
  if (simulation == nullptr || !simulation->is_string()) {
    throw InputError(simulation == nullptr ? SourceLocation{source, 1} : reader.place(*simulation),
                     "simulation",
                     fmt::format("expected a simulation's name, as in simulation = \"{}\"",
                                 simulation_types().front()->name));
  }
  return read_tables(document, reader,
                     simulation_type(simulation->as_string()->get(), reader.place(*simulation)));
}

Scene parse_tables(std::string_view text, const std::string& source, const SimulationType& type) {
  const toml::table document = parse_toml(text, source);
  const Reader reader(text, source, false);
  check_format(document, reader, source, type.name.c_str());
  return read_tables(document, reader, type);
}

void apply_override(Scene& scene, std::string_view assignment) {
  apply_override(scene, assignment, "--set");
}

void apply_override(Scene& scene, std::string_view assignment, const std::string& origin) {
  const SourceLocation place{scene.source + " (" + origin + ")"};
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    throw InputError(place, "", in_quotes(assignment) + " is not KEY=VALUE");
  }
  const std::string path(trimmed(assignment.substr(0, equals)));
  const std::string text(trimmed(assignment.substr(equals + 1)));
  if (path == "format" || path == "simulation") {
    throw InputError(place, path, "only a scene's file can set this");
  }

  const std::string line = "value = " + text;
  toml::table document{{"value", text}};
  try {
    if (toml::table parsed = parse_toml(line, place.source); parsed.size() == 1) {
      document = std::move(parsed);
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is a bare string, then
  }
  const toml::node& node = *document.get("value");
  const Reader reader(line, place.source, true);

  if ((path == "title" || path == "description") && !node.is_string()) {
    reader.read_top_level(scene, path, toml::value(text));
  } else if (path.find('.') == std::string::npos) {
    reader.read_top_level(scene, path, node);
  } else if (prepare_item(scene, path, place) && node.is_table()) {
    reader.read_table(scene, path, node);
  } else {
    const auto [entry, key] = scene.locate(path, place);
    const Parameter& parameter = entry.parameter(key);
    const bool takes_text = std::holds_alternative<std::string>(parameter.initial);
    const bool is_bare = node.value_exact<std::string>() == text || (takes_text && !node.is_string());
    scene.edit(path, is_bare ? value_from_text(parameter, text) : reader.read_value(scene, path, node),
               place);
  }
}

}  // namespace warpglass
