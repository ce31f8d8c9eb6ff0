#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compute/core/run.hpp"

namespace warpglass {

/// Writes summary.json, scene.toml, frame.png, timings.csv, data.h5 and a CSV for each monitor.
/// No earlier file is replaced until all the new ones are complete.
void write_run_files(const std::filesystem::path& folder, const Run& run, const Snapshot& frame,
                     const std::vector<FrameTiming>& timings);

}  // namespace warpglass
