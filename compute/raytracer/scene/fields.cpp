#include "compute/raytracer/scene/fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/core/scene/named_values.hpp"
#include "compute/core/text.hpp"
#include "compute/io/text_file.hpp"
#include "compute/raytracer/glsl/compiler.hpp"
#include "compute/raytracer/scene/objects.hpp"

namespace warpglass::raytracer {
namespace {

/// Shadertoy's rate, for the uniforms that count frames.
constexpr double frames_a_second = 60;

const char* text_key(const Entry& object) {
  return object.text("file").empty() ? "distance" : "file";
}

std::shared_ptr<const CompiledField> compiled_field(const Entry& object) {
  const bool is_in_file = !object.text("file").empty();
  const FieldSource source{is_in_file
                               ? reading_file_of(object,
                                                 [](const std::string& path) {
                                                   return read_text_lines(path, "a shader", longest_code);
                                                 })
                               : object.text("distance"),
                           object.text("function"), object.text("component")};
  try {
    return compile_field(source);
  } catch (const FieldError& error) {
    object.fail(text_key(object),
                (is_in_file ? object.file("file") + ": " : "") + error.explained(source.text));
  }
}

/// The value of a uniform that shaders' hosts set, by its usual names, or nothing for any other.
Numbers automatic_value(const FieldUniform& uniform, double time, double width, double height) {
  std::string name = lower_case(uniform.name);
  std::erase(name, '_');
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
  };
  Numbers value;
  if (is({"itime", "time", "utime", "iglobaltime", "fglobaltime", "g3dscenetime"})) {
    value = {time};
  } else if (is({"iresolution", "resolution", "uresolution"})) {
    value = {width, height, 1, 1};
  } else if (is({"iframe", "itimedelta", "iframerate"})) {
    value = {name == "iframe" ? std::floor(time * frames_a_second)
                              : (name == "iframerate" ? frames_a_second : 1 / frames_a_second)};
  }
  value.resize(value.empty() ? 0 : uniform.values.size());
  return value;
}

Parameter parameter_for(const FieldUniform& uniform) {
  const bool is_whole = std::ranges::count(uniform.types, Scalar::real) == 0;
  Parameter parameter{.key = uniform.name,
                      .label = uniform.name,
                      .type = is_whole ? Type::integers : Type::numbers,
                      .initial = uniform.values,
                      .range = is_whole ? Range{-0x1p31, 0x1p32 - 1} : Range{-3e38, 3e38},
                      .length = static_cast<int>(uniform.values.size()),
                      .help = "A uniform of the shader."};
  if (parameter.length == 1) {
    parameter.type =
        uniform.types[0] == Scalar::boolean ? Type::flag : (is_whole ? Type::integer : Type::number);
    parameter.initial =
        parameter.type == Type::flag ? Value(uniform.values[0] != 0) : Value(uniform.values[0]);
  }
  return parameter;
}

Numbers given_value(const Entry& object, const FieldUniform& uniform, const std::string& text) {
  const Parameter parameter = parameter_for(uniform);
  const Value value = value_from_text(parameter, text);
  if (validation_error(parameter, value)) {
    object.fail("uniforms",
                fmt::format("{} takes {}, not {}", uniform.name, expectation(parameter), in_quotes(text)));
  }
  if (const auto* numbers = std::get_if<Numbers>(&value)) {
    return *numbers;
  }
  return {parameter.type == Type::flag ? static_cast<double>(std::get<bool>(value))
                                       : std::get<double>(value)};
}

}  // namespace

BoundField field_of(const Scene& scene, const Entry& object) {
  BoundField field{compiled_field(object)};
  field.name = object.text("file").empty() ? object.path("distance") : object.file("file");
  field.uniforms = field.code->uniforms;
  const NamedValues given = parse_named_values(object.text("uniforms"));
  const Entry image = scene.entry("image");
  for (FieldUniform& uniform : field.uniforms) {
    const auto named = std::ranges::find(given, uniform.name, &NamedValue::name);
    const Numbers value = named != given.end()
                              ? given_value(object, uniform, named->value)
                              : automatic_value(uniform, scene.entry("render").number("time"),
                                                image.number("width"), image.number("height"));
    uniform.values = value.empty() ? uniform.values : value;
  }
  return field;
}

std::vector<Diagnostic> field_notes(const Entry& object) {
  const std::shared_ptr<const CompiledField> field = compiled_field(object);
  std::vector<Diagnostic> notes;
  for (const std::string& note : field->notes) {
    notes.push_back(object.diagnostic(text_key(object), note));
  }
  for (const NamedValue& given : parse_named_values(object.text("uniforms"))) {
    if (std::ranges::count(field->uniforms, given.name, &FieldUniform::name) == 0) {
      notes.push_back(object.diagnostic(
          "uniforms", fmt::format("the distance depends on no uniform named {}", in_quotes(given.name))));
    }
  }
  return notes;
}

std::vector<Parameter> uniform_parameters(const Entry& object) try {
  std::vector<Parameter> parameters;
  for (const char* key : {"distance", "file", "function", "component"}) {
    if (object.error(key)) {
      return parameters;
    }
  }
  for (const FieldUniform& uniform : compiled_field(object)->uniforms) {
    if (automatic_value(uniform, 0, 0, 0).empty()) {
      parameters.push_back(parameter_for(uniform));
    }
  }
  return parameters;
} catch (const InputError&) {
  return {};
}

}  // namespace warpglass::raytracer
