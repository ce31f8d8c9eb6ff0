#pragma once

#include "compute/io/results/manifest.hpp"

namespace warpglass {

/// Works out the manifest of a results folder whose summary has none, as in format 1. A run's files are those
/// that the scene in its data.h5 or frame.png writes.
Manifest recognize_unrecorded_results(const std::filesystem::path& folder, JobKind kind);

}  // namespace warpglass
