#include "compute/io/scene_file.hpp"

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/core/validation.hpp"
#include "compute/io/atomic_file.hpp"
#include "compute/io/png.hpp"
#include "compute/io/scene_text.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass {
namespace {

std::vector<Example>& known_examples() {
  static std::vector<Example> all{
#include "examples.inc"
  };
  return all;
}

}  // namespace

const std::vector<Example>& examples() {
  return known_examples();
}

void add_example(Example example) {
  if (is_example_scene(example.name)) {
    throw InputError({example.name}, "", "another example has this name");
  }
  validate(parse_scene(example.text, example.name));
  known_examples().push_back(std::move(example));
}

bool is_example_scene(const std::string& name) {
  return std::any_of(examples().begin(), examples().end(),
                     [&](const Example& example) { return example.name == name; });
}

Scene load_example(const std::string& name) {
  std::vector<std::string> known;
  for (const Example& example : examples()) {
    if (example.name == name) {
      return parse_scene(example.text, name);
    }
    known.push_back(example.name);
  }
  const bool looks_like_a_file = name.find_first_of("./") != std::string::npos;
  throw InputError(
      {name}, "", looks_like_a_file ? "no such file" : "no such file or example. " + suggestion(name, known));
}

const Importer* importer_for(const std::filesystem::path& path) {
  const std::string name = lower_case(path.filename().string());
  for (const SimulationType* simulation : simulation_types()) {
    for (const Importer& importer : simulation->importers) {
      if (name.ends_with(importer.extension)) {
        return &importer;
      }
    }
  }
  return nullptr;
}

Scene load_scene(const std::string& file_or_example) {
  const std::string& path = file_or_example;
  std::error_code error;
  const auto type = std::filesystem::status(path, error).type();
  if (type == std::filesystem::file_type::not_found ||
      (type == std::filesystem::file_type::directory && is_example_scene(path))) {
    return load_example(path);
  }

  if (const Importer* importer = importer_for(path)) {
    return importer->read(path);
  }
  const std::string text = read_text_file(path, "a scene", largest_scene_bytes);
  return parse_scene(has_png_signature(text) ? read_png_scene(path) : text, path);
}

void save_scene(const Scene& scene, const std::filesystem::path& path) {
  if (const Importer* format = importer_for(path); format != nullptr && format->write != nullptr) {
    const std::vector<Importer>& own = scene.type().importers;
    if (std::none_of(own.begin(), own.end(), [&](const Importer& each) { return &each == format; })) {
      throw InputError({path.string()}, "",
                       format->label + " cannot hold this simulation; end the name in .toml alone");
    }
    write_atomically(path, format->write(scene));
    return;
  }
  write_atomically(path, scene_to_toml(scene, std::filesystem::absolute(path).parent_path().string()));
}

}  // namespace warpglass
