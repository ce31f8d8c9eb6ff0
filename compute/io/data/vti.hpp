#pragma once

#include "compute/core/files/atomic_file.hpp"
#include "compute/core/run/results.hpp"

namespace warpglass {

/// Writes VTK's XML image data, with the arrays appended as raw floats.
void write_vti(const AtomicFile& file, const Volume& volume, const std::vector<Dataset>& datasets);

}  // namespace warpglass
