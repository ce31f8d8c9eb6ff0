#pragma once

#include <string>

#include "compute/core/files/atomic_file.hpp"
#include "compute/core/run/presentation.hpp"

namespace warpglass {

/// Each dataset has a `units` attribute, and the root has the scene's text in `scene`.
void write_hdf5(const AtomicFile& file, const Results& results, const std::string& scene_text);

/// Throws InputError if the file is damaged.
std::shared_ptr<const StoredData> open_hdf5(const std::filesystem::path& path);

/// The `scene` attribute of a file, or an empty string if it has none.
std::string read_hdf5_scene(const std::filesystem::path& path);

}  // namespace warpglass
