#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/simulation.hpp"
#include "compute/io/io.hpp"

namespace warpglass {

/// What the window opens with.
inline constexpr const char* opening_example = "mandelbrot";

/// The built-in scenes, from resources/examples.
const std::vector<Example>& examples();

bool is_example_scene(const std::string& name);

/// Throws InputError for an unknown name.
Scene load_example(const std::string& name);

/// The other program's format that a file's name ends in, or null.
const Importer* importer_for(const std::filesystem::path& path);

/// The whole scene as TOML or, if its simulation writes the format that the name ends in, as that. Throws
/// InputError if that format cannot hold the scene, or the file would be too large to open.
std::string scene_file_bytes(const Scene& scene, const std::filesystem::path& path);

/// Writes that. The file that the scene was read from is changed only where it differs, and not at all if it
/// has changed on disk since: that throws InputError.
void save_scene(const Scene& scene, const std::filesystem::path& path);

/// These throw InputError.
SceneFile read_scene_file(const std::filesystem::path& path);
Scene scene_in(const SceneFile& file);

/// A file that is gone has not changed: there is nothing in it to lose.
bool has_changed_on_disk(const SceneFile& file);

/// What `path` should hold for the scene to keep a file's comments, order, spelling and encoding.
SceneFile updated_scene_file(const SceneFile& original, const Scene& scene,
                             const std::filesystem::path& path);

}  // namespace warpglass
