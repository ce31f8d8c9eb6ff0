#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "compute/core/scene/numeric_text.hpp"
#include "compute/core/scene/variables.hpp"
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

/// A number, or an expression in quotes. One with commas gets parentheses, so that it stays one item of a
/// list.
std::optional<std::string> as_component(const toml::node& node) {
  if (const auto number = as_number(node)) {
    return exact_text(*number);
  }
  auto text = node.value_exact<std::string>();
  return text && units::split_list(*text).size() > 1 ? "(" + *text + ")" : text;
}

/// The items of a list or, with a `row_width`, of a list of rows that are so wide.
std::optional<std::vector<std::string>> as_components(const toml::array& array, std::size_t row_width = 0) {
  std::vector<std::string> components;
  for (const toml::node& element : array) {
    if (row_width > 0) {
      const auto row = element.is_array() ? as_components(*element.as_array()) : std::nullopt;
      if (!row || row->size() != row_width) {
        return std::nullopt;
      }
      components.insert(components.end(), row->begin(), row->end());
    } else if (auto component = as_component(element)) {
      components.push_back(*std::move(component));
    } else {
      return std::nullopt;
    }
  }
  return components;
}

/// A list as its numbers if they are all plain, and otherwise as expressions.
std::optional<Value> as_list(const toml::array& array, const Parameter& parameter) {
  auto components = as_components(array);
  if (!components &&
      (parameter.type == Type::rows || (parameter.type == Type::tensor && array.size() == 3))) {
    components = as_components(array, parameter.type == Type::rows ? parameter.length : 3);
  }
  if (!components) {
    return std::nullopt;
  }
  Numbers numbers;
  for (const std::string& component : *components) {
    const auto number = parse_number(component);
    if (!number) {
      const bool takes_list =
          parameter.type == Type::tensor || std::holds_alternative<Numbers>(parameter.initial);
      return takes_list ? std::optional<Value>(join_components(parameter, *components)) : std::nullopt;
    }
    numbers.push_back(*number);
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
    } else if (key == variables_key && takes_variables(scene)) {
      read_variables(scene, node);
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
    if (auto list = node.is_array() ? as_list(*node.as_array(), parameter) : std::nullopt) {
      return *std::move(list);
    }
    const char* found =
        node.is_array() ? "a list that holds other things" : (node.is_table() ? "a table" : "a date");
    throw InputError(place(node), path, fmt::format("expected {}, not {}", expectation(parameter), found));
  }

  Variable read_variable(const std::string& name, const toml::node& node) const {
    const auto expression = as_component(node);
    if (!expression) {
      throw InputError(place(node), fmt::format("{}.{}", variables_key, name),
                       "expected a number, or an expression in quotes such as \"2.5 mm\"");
    }
    const auto number = parse_number(*expression);
    return {name, number && node.is_number() ? exact_text(*number) : std::string(trimmed(*expression)),
            place(node)};
  }

 private:
  /// Adds a table's variables to the scene's, in the text's order.
  void read_variables(Scene& scene, const toml::node& node) const {
    if (!node.is_table()) {
      throw InputError(place(node), variables_key, "expected a table, written [variables]");
    }
    std::map<toml::source_position, Variable> given;
    for (const auto& [name, value] : *node.as_table()) {
      given[value.source().begin] = read_variable(std::string(name.str()), value);
    }
    std::vector<Variable> all = scene.variables().all();
    std::erase_if(all, [&](const Variable& old) { return node.as_table()->contains(old.name); });
    for (auto& [position, variable] : given) {
      all.push_back(std::move(variable));
    }
    scene.set_variables(std::move(all));
  }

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
  // The variables come first, so that each expression is worked out once.
  if (const toml::node* variables = document.get(variables_key)) {
    reader.read_top_level(scene, variables_key, *variables);
  }
  for (const auto& [key, node] : document) {
    if (key != "format" && key != "simulation" && key != variables_key) {
      reader.read_top_level(scene, std::string(key.str()), node);
    }
  }
  return scene;
}

/// Changes a variable. A plain number keeps the variable's dimension, and is in SI units.
void override_variable(Scene& scene, Variable variable) {
  variable_named(scene, variable.name, variable.place);
  const units::Dimension dimension = scene.variables().value(variable.name).dimension;
  if (parse_number(variable.expression) && dimension != units::Dimension{}) {
    variable.expression += " " + units::unit_text(dimension);
  }
  set_variable(scene, variable);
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
  } else if (const auto name = variable_in(scene, path)) {
    override_variable(scene, reader.read_variable(*name, node));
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
