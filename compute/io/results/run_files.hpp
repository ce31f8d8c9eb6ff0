#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compute/core/run/run.hpp"
#include "compute/io/io.hpp"
#include "compute/io/results/output_set.hpp"

namespace warpglass {

/// The files that a run of a scene writes, but for summary.json.
std::vector<FilePattern> run_file_patterns(const Scene& scene);

OutputPlan plan_for_run(const std::filesystem::path& folder, const Run& run);

/// Adds the results that have formats of their own, named `prefix` and then as they ask. Only an
/// export has the volumes that are on request.
void add_companions(FileBatch& files, const std::string& prefix, const Results& results, bool is_export);

/// Adds summary.json, scene.toml, frame.png, timings.csv, data.h5 and the monitors' files. The time
/// that this takes joins the last frame of the timings, as "output".
void add_run_files(FileBatch& files, const Run& run, const Results& results, const Snapshot& frame,
                   std::vector<FrameTiming> timings);

}  // namespace warpglass
