#pragma once

#include <string>
#include <vector>

#include "compute/core/files/atomic_file.hpp"
#include "compute/core/run/results.hpp"
#include "compute/io/image/picture_file.hpp"

namespace warpglass {

/// Writes 32-bit float and integer channels, with lossless compression.
void write_exr(const AtomicFile& file, const LinearImage& image, const std::vector<Dataset>& datasets);

/// Reads the channels R, G and B, or Y alone. Throws InputError.
LinearPicture read_exr(const std::string& path);

}  // namespace warpglass
