#pragma once

#include <filesystem>

#include "compute/core/run.hpp"

namespace warpglass {

/// Atomically. Throws RunError.
void save_checkpoint(Run& run, const std::filesystem::path& path);

/// Throws InputError if the file is missing or damaged, or is of another scene or back end. The run is then
/// unfit to go on.
void load_checkpoint(Run& run, const std::filesystem::path& path);

}  // namespace warpglass
