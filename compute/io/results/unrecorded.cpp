#include "compute/io/results/unrecorded.hpp"

#include <algorithm>

#include "compute/io/data/hdf5.hpp"
#include "compute/io/image/png.hpp"
#include "compute/io/results/run_files.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass {
namespace {

namespace fs = std::filesystem;

/// The scene's text that a run's file holds, or nothing.
std::string scene_held_by(const fs::path& file) {
  try {
    if (std::error_code error; !fs::is_regular_file(file, error)) {
      return "";
    }
    if (file.extension() == ".toml") {
      return read_text_file(file, "a scene", largest_scene_bytes);
    }
    return file.extension() == ".png" ? read_png_scene(file) : read_hdf5_scene(file);
  } catch (const InputError&) {
    return "";
  }
}

std::vector<FilePattern> files_of_unrecorded_run(const fs::path& folder) {
  const std::string in_data = scene_held_by(folder / "data.h5");
  const std::string text = in_data.empty() ? scene_held_by(folder / "frame.png") : in_data;
  try {
    std::vector<FilePattern> files = run_file_patterns(parse_scene(text, {}));
    std::erase_if(files, [&](const FilePattern& file) {
      const bool holds_scene =
          file.name == "scene.toml" || file.name == "frame.png" || file.name == "data.h5";
      return holds_scene && scene_held_by(folder / file.name) != text;
    });
    if (std::error_code error; fs::exists(folder / "../sweep.csv", error)) {
      files.push_back({"figures.json"});
    }
    return files;
  } catch (const InputError&) {
    return {{"timings.csv"}};
  }
}

}  // namespace

bool is_unrecorded_export(const fs::path& file) {
  return file.extension() != ".toml" && !scene_held_by(file).empty();
}

Manifest recognize_unrecorded_results(const fs::path& folder, JobKind kind) {
  const std::vector<FilePattern> patterns = kind == JobKind::run
                                                ? files_of_unrecorded_run(folder)
                                                : std::vector<FilePattern>{{"sweep.csv"}, {"plot.svg"}};
  Manifest manifest{kind};
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, error)) {
    if (const std::string name = entry.path().filename(); matches_any(patterns, name)) {
      manifest.files[name] = Fingerprint::of(entry.path());
    }
  }
  return manifest;
}

}  // namespace warpglass
