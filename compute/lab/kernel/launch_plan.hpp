#pragma once

#include "compute/core/scene/scene.hpp"
#include "compute/lab/kernel/kernel_file.hpp"

namespace warpglass::lab {

/// Reads one to three numbers, padded with ones. A list that starts with 0 stands for `fallback`.
Sides read_sides(const Entry& entry, const char* key, const Sides& fallback = {1, 1, 1});

/// The compiler's options for a source, with each macro's first value.
std::vector<std::string> options_as_written(const Scene& scene, const KernelSource& source);

/// Every launch that a kernel's file asks for, in the order of `KernelFile::launches`. Throws InputError.
std::vector<Launch> plan_launches(const Scene& scene, const KernelFile& file);

}  // namespace warpglass::lab
