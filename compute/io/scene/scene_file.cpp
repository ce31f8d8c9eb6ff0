#include "compute/io/scene/scene_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "compute/core/files/atomic_file.hpp"
#include "compute/core/files/input_files.hpp"
#include "compute/core/scene/validation.hpp"
#include "compute/core/text.hpp"
#include "compute/io/image/png.hpp"
#include "compute/io/results/manifest.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass {
namespace {

std::vector<Example>& known_examples() {
  static std::vector<Example> all{
#include "examples.inc"
  };
  return all;
}

/// Whether a file with another extension may be a scene. A pipe cannot be inspected.
bool may_be_scene(const std::string& path) {
  std::string start(65536, '\0');
  std::error_code error;
  std::ifstream file;
  if (std::filesystem::is_regular_file(path, error)) {
    file.open(path, std::ios::binary);
  }
  if (!file.is_open()) {
    return true;
  }
  start.resize(file.read(start.data(), std::ssize(start)).gcount());
  std::erase_if(start, [](char letter) { return letter == '\0' || letter == ' ' || letter == '\t'; });
  const std::vector<std::string_view> lines = lines_of(start);
  return has_png_signature(start) || std::any_of(lines.begin(), lines.end(), [](std::string_view line) {
           return line.starts_with("simulation=") || line.ends_with("format=1") ||
                  line.ends_with("format=1\r");
         });
}

[[noreturn]] void refuse_kind_of_file(const std::string& path) {
  constexpr const char* voxels = "An FDTD scene can name a voxel model, in an object of shape voxels.";
  constexpr const char* solid = "A cloth scene can name it, in a body of shape mesh.";
  constexpr const char* panorama = "A ray tracer's scene can name it as its environment.";
  static const std::map<std::string, const char*> uses{
      {".h5", voxels},    {".hdf5", voxels},
      {".npy", voxels},   {".raw", voxels},
      {".msh", solid},    {".node", solid},
      {".ele", solid},    {".hdr", panorama},
      {".exr", panorama}, {".cu", "A kernel's file, for `warpglass bench`, can name it."}};

  std::string known = ".toml, its own .png";
  for (const SimulationType* simulation : simulation_types()) {
    for (const Importer& importer : file_support_of(*simulation).importers) {
      known += ", " + importer.extension;
    }
  }
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  const auto use = uses.find(extension);
  throw InputError({path}, "",
                   fmt::format("Warpglass cannot open {}. It opens {}.{}{}",
                               extension.empty() ? "this kind of file" : extension + " files", known,
                               use == uses.end() ? "" : " ", use == uses.end() ? "" : use->second));
}

Scene load_toml_or_png(const std::string& path) {
  const std::string name = lower_case(path);
  if (!name.ends_with(".toml") && !may_be_scene(path)) {
    if (name.ends_with(".png")) {
      throw InputError({path}, "", "this is not a PNG file, whatever its name says");
    }
    refuse_kind_of_file(path);
  }
  std::string bytes = read_undecoded_text(path, "a scene", largest_scene_bytes);
  if (has_png_signature(bytes)) {
    return parse_scene(read_png_scene(path), path);
  }
  const std::string text = decode_text(bytes, path);
  if (text.find('\0') != std::string::npos) {
    if (!name.ends_with(".toml")) {
      refuse_kind_of_file(path);  // such as a data.h5, which has its scene's text inside
    }
    throw InputError({path}, "", "this is not a text file, so it is not a scene");
  }
  Scene scene = parse_scene(text, path);
  if (std::error_code error; std::filesystem::is_regular_file(path, error)) {
    scene.file = std::make_shared<SceneFile>(SceneFile{std::filesystem::absolute(path), std::move(bytes)});
  }
  return scene;
}

std::string within_size_limit(std::string bytes, const std::string& path) {
  if (bytes.size() > largest_scene_bytes) {
    throw InputError(
        {path}, "",
        fmt::format("the scene was not saved: it would take {}, and only one of up to {} opens again",
                    with_prefix(static_cast<double>(bytes.size()), "B"),
                    with_prefix(largest_scene_bytes, "B")));
  }
  return bytes;
}

}  // namespace

const std::vector<Example>& examples() {
  return known_examples();
}

std::vector<Scene> template_scenes() {
  static const std::vector<Example> files{
#include "templates.inc"
  };
  std::vector<Scene> scenes;
  scenes.reserve(files.size());
  for (const Example& file : files) {
    // The number before a file's name sets the order.
    scenes.push_back(parse_scene(file.text, "new-" + file.name.substr(file.name.find('-') + 1)));
  }
  for (const SimulationType* type : simulation_types()) {
    if (std::ranges::none_of(scenes, [&](const Scene& scene) { return &scene.type() == type; })) {
      scenes.emplace_back(*type).source = "new-" + type->name;
      scenes.back().title = type->label;
    }
  }
  return scenes;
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
    for (const Importer& importer : file_support_of(*simulation).importers) {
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

  if (type == std::filesystem::file_type::directory) {
    const bool has_scene = std::filesystem::exists(std::filesystem::path(path) / "scene.toml", error);
    throw InputError({path}, "", has_scene ? "this is a folder; open its scene.toml" : "this is a folder");
  }

  const Importer* importer = importer_for(path);
  Scene scene = importer != nullptr ? importer->read(path) : load_toml_or_png(path);
  std::ranges::move(changed_inputs_of(path), std::back_inserter(scene.notes));
  return scene;
}

std::string scene_file_bytes(const Scene& scene, const std::filesystem::path& path) {
  const Importer* format = importer_for(path);
  if (format == nullptr || format->write == nullptr) {
    return within_size_limit(scene_to_toml(scene, std::filesystem::absolute(path).parent_path()), path);
  }
  const std::vector<Importer>& own = file_support_of(scene.type()).importers;
  if (std::none_of(own.begin(), own.end(), [&](const Importer& each) { return &each == format; })) {
    throw InputError({path.string()}, "",
                     format->label + " cannot hold this simulation; end the name in .toml alone");
  }
  return format->write(scene);
}

void save_scene(const Scene& scene, const std::filesystem::path& path) {
  if (!scene.file || !stamp_of(path).is_same_file(stamp_of(scene.file->path))) {
    write_atomically(path, scene_file_bytes(scene, path));
    return;
  }
  if (has_changed_on_disk(*scene.file)) {
    throw InputError(
        {path.string()}, "",
        "the file has changed since it was read, so it is not replaced; read it again, or choose "
        "another name");
  }
  SceneFile updated = updated_scene_file(*scene.file, scene, path);
  write_atomically(path, updated.bytes);
  *scene.file = std::move(updated);
}

SceneFile read_scene_file(const std::filesystem::path& path) {
  return {std::filesystem::absolute(path), read_undecoded_text(path, "a scene", largest_scene_bytes)};
}

Scene scene_in(const SceneFile& file) {
  return parse_scene(decode_text(file.bytes, file.path), file.path);
}

bool has_changed_on_disk(const SceneFile& file) {
  const FileStamp stamp = stamp_of(file.path);
  return stamp.exists() &&
         (stamp.bytes != std::ssize(file.bytes) || read_scene_file(file.path).bytes != file.bytes);
}

SceneFile updated_scene_file(const SceneFile& original, const Scene& scene,
                             const std::filesystem::path& path) {
  const std::string text = updated_toml(decode_text(original.bytes, original.path), scene, path);
  return {std::filesystem::absolute(path),
          within_size_limit(encode_text_like(original.bytes, text, path), path)};
}

}  // namespace warpglass
