#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/simulation.hpp"
#include "compute/io/io.hpp"

namespace warpglass {

/// The example that the window opens with.
inline constexpr const char* opening_example = "mandelbrot";

/// The built-in scenes, from resources/examples.
const std::vector<Example>& examples();

/// The scenes to start a new one from, out of resources/templates. A simulation that has none gets its
/// defaults.
std::vector<Scene> template_scenes();

bool is_example_scene(const std::string& name);

/// Throws InputError for an unknown name.
Scene load_example(const std::string& name);

/// The importer for a file's extension, or null.
const Importer* importer_for(const std::filesystem::path& path);

/// The whole scene as TOML, or in another program's format if the path has its extension. Throws InputError
/// if that format cannot hold the scene, or the file would be too large to open.
std::string scene_file_bytes(const Scene& scene, const std::filesystem::path& path);

/// Saves a scene. The file that it was read from is edited only where it differs. Throws InputError if that
/// file has changed on disk since.
void save_scene(const Scene& scene, const std::filesystem::path& path);

/// These throw InputError.
SceneFile read_scene_file(const std::filesystem::path& path);
Scene scene_in(const SceneFile& file);

/// A deleted file counts as unchanged, since it has nothing to lose.
bool has_changed_on_disk(const SceneFile& file);

/// The contents for `path` that keep the original file's comments, order, spelling and encoding.
SceneFile updated_scene_file(const SceneFile& original, const Scene& scene,
                             const std::filesystem::path& path);

}  // namespace warpglass
