#pragma once

#include "compute/io/results/manifest.hpp"

namespace warpglass {

/// Works out the manifest of a results folder whose summary has none, as in format 1. A run's files are those
/// that the scene in its data.h5 or frame.png writes.
Manifest recognize_unrecorded_results(const std::filesystem::path& folder, JobKind kind);

/// Whether a file that no manifest lists is a PNG or an HDF5 file that Warpglass wrote: those hold their
/// scene.
bool is_unrecorded_export(const std::filesystem::path& file);

}  // namespace warpglass
