#pragma once

#include "compute/core/results.hpp"
#include "compute/io/atomic_file.hpp"

namespace warpglass {

/// Writes VTK's XML image data, with the arrays appended as raw floats.
void write_vti(const AtomicFile& file, const Volume& volume, const std::vector<Dataset>& datasets);

}  // namespace warpglass
