#pragma once

#include <filesystem>
#include <list>
#include <string>
#include <vector>

#include "compute/core/run.hpp"
#include "compute/io/atomic_file.hpp"

namespace warpglass {

/// Adds the results that have formats of their own, named `prefix` and then as they ask, for the caller to
/// commit.
void write_companions(std::list<AtomicFile>& files, const std::filesystem::path& prefix,
                      const Results& results);

/// Writes summary.json, scene.toml, frame.png, timings.csv, data.h5 and a CSV for each monitor.
/// No earlier file is replaced until all the new ones are complete. Of several ranks, the first writes.
void write_run_files(const std::filesystem::path& folder, const Run& run, const Snapshot& frame,
                     const std::vector<FrameTiming>& timings);
void write_run_files(const std::filesystem::path& folder, const Run& run, const Results& results,
                     const Snapshot& frame, const std::vector<FrameTiming>& timings);

}  // namespace warpglass
