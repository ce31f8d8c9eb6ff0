#pragma once

#include <string>
#include <vector>

#include "compute/core/atomic_file.hpp"
#include "compute/core/results.hpp"
#include "compute/io/picture_file.hpp"

namespace warpglass {

/// In 32-bit floats and whole numbers, compressed without loss.
void write_exr(const AtomicFile& file, const LinearImage& image, const std::vector<Dataset>& datasets);

/// The channels R, G and B, or Y alone. Throws InputError.
LinearPicture read_exr(const std::string& path);

}  // namespace warpglass
