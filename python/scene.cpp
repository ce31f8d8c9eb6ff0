#include <fmt/format.h>

#include "bindings.hpp"
#include "compute/core/scene/validation.hpp"
#include "compute/core/scene/variables.hpp"
#include "compute/core/text.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/io/scene/scene_text.hpp"

namespace warpglass::python {
namespace {

std::string toml_string(const std::string& text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_plain = code >= ' ' && code != 0x7f && letter != '"' && letter != '\\';
    quoted += is_plain ? std::string(1, letter) : fmt::format("\\u{:04x}", code);
  }
  return quoted + "\"";
}

/// A Python value as `--set` would take it.
std::string toml_of(const py::handle& value, int depth = 0) {
  constexpr int deepest = 4;
  if (py::isinstance<py::bool_>(value)) {
    return value.cast<bool>() ? "true" : "false";
  }
  if (py::hasattr(value, "tolist") && depth <= deepest) {  // NumPy's arrays and scalars
    return toml_of(value.attr("tolist")(), depth + 1);
  }
  if (py::isinstance<py::int_>(value) || py::isinstance<py::float_>(value)) {
    return exact_text(value.cast<double>());
  }
  if (py::isinstance<py::str>(value) || py::hasattr(value, "__fspath__") ||
      py::isinstance(value, py::module_::import("decimal").attr("Decimal"))) {
    return toml_string(py::str(value));
  }
  const bool is_table = py::isinstance<py::dict>(value);
  if (depth > deepest || !(is_table || py::isinstance<py::list>(value) || py::isinstance<py::tuple>(value))) {
    throw py::type_error("a parameter cannot take " + std::string(py::repr(py::type::handle_of(value))) +
                         (depth > deepest ? " nested so deeply" : ""));
  }
  std::vector<std::string> items;
  for (const py::handle item : value) {
    items.push_back(is_table ? toml_string(py::str(item)) + " = " + toml_of(value[item], depth + 1)
                             : toml_of(item, depth + 1));
  }
  return is_table ? fmt::format("{{{}}}", fmt::join(items, ", "))
                  : fmt::format("[{}]", fmt::join(items, ", "));
}

/// Throws InputError if there is no such variable, or it has no value.
double variable_value(const Scene& scene, const std::string& name) {
  const Variable& variable = variable_named(scene, name);
  if (const std::string& cause = scene.variables().error(name); !cause.empty()) {
    throw InputError(variable.place, fmt::format("{}.{}", variables_key, name), cause);
  }
  return scene.variables().value(name).value;
}

/// Sets a value. One that its parameter cannot take is refused at once. Conflicts wait, since the next edit
/// may resolve them.
void set_value(Scene& scene, const std::string& path, const py::handle& value) {
  Scene edited = scene;
  apply_override(edited, path + "=" + toml_of(value), "Python");
  if (const auto name = variable_in(edited, path)) {
    variable_value(edited, *name);
  } else if (path.find('.') != std::string::npos && !py::isinstance<py::dict>(value)) {
    const auto [entry, key] = edited.locate(path);
    if (const auto cause = entry.error(key)) {
      entry.fail(key, *cause);
    }
  }
  scene = std::move(edited);
}

py::object get_value(const Scene& scene, const std::string& path) {
  if (path == "title" || path == "description") {
    return py::str(path == "title" ? scene.title : scene.description);
  }
  if (const auto name = variable_in(scene, path)) {
    return py::float_(variable_value(scene, *name));
  }
  const auto [entry, key] = scene.locate(path);
  const Parameter& parameter = entry.parameter(key);
  const Value& value = entry.value(key);
  py::object plain = py::cast(value);
  if (validation_error(parameter, value)) {
    return plain;
  }
  if (parameter.type == Type::integer) {
    return py::int_(plain);
  }
  if (parameter.type == Type::integers) {
    return py::cast(std::vector<std::int64_t>(entry.numbers(key).begin(), entry.numbers(key).end()));
  }
  return plain;
}

std::vector<std::string> keys_of(const Scene& scene) {
  std::vector<std::string> keys;
  for (const Variable& variable : scene.variables().all()) {
    keys.push_back(fmt::format("{}.{}", variables_key, variable.name));
  }
  for (const Section& section : scene.type().sections) {
    for (const Entry& entry : scene.entries(section.key)) {
      for (const Parameter& parameter : section.parameters) {
        if (entry.applies(parameter)) {
          keys.push_back(entry.path(parameter.key));
        }
      }
    }
  }
  return keys;
}

}  // namespace

void bind_scene(py::module_& module) {
  const auto copy = [](const Scene& scene) { return scene; };
  py::class_<Scene>(module, "Scene", "A simulation's parameters, by dotted keys such as 'grid.cell'.")
      .def_property_readonly("simulation", [](const Scene& scene) { return scene.type().name; })
      .def("__getitem__", get_value)
      .def("__setitem__", set_value)
      .def("__iter__", [](const Scene& scene) { return py::iter(py::cast(keys_of(scene))); })
      .def("__eq__", &Scene::operator==, py::is_operator())
      .def("__repr__",
           [](const Scene& scene) {
             return fmt::format("<warpglass.Scene: {}, from {}>", scene.type().name, scene.source);
           })
      .def("keys", keys_of, "Those that apply now.")
      .def("copy", copy)
      .def("__copy__", copy)
      .def(py::pickle([](const Scene& scene) { return std::pair(scene_to_toml(scene), scene.source); },
                      [](const std::pair<std::string, std::string>& state) {
                        return parse_scene(state.first, state.second);
                      }))
      .def(
          "to_toml", [](const Scene& scene) { return scene_to_toml(scene); }, "With its defaults filled in.")
      .def(
          "save",
          [](const Scene& scene, const std::filesystem::path& path) {
            validate(scene);
            save_scene(scene, path);
          },
          py::arg("path"));

  module.def(
      "load", [](const std::filesystem::path& source) { return load_scene(source.string()); },
      py::arg("source"), py::call_guard<py::gil_scoped_release>(),
      "A scene's file, a file that Warpglass imports, or the name of an example.");
  module.def(
      "loads", [](const std::string& text) { return parse_scene(text, "<text>"); }, py::arg("text"),
      "A scene from its TOML.");
  module.def("examples", [] {
    std::vector<std::string> names;
    for (const Example& example : examples()) {
      names.push_back(example.name);
    }
    return names;
  });
}

}  // namespace warpglass::python
