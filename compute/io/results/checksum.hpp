#pragma once

// 64-bit checksums, which tell whether something has changed. Stored checkpoints and the names of a sweep's
// folders depend on their exact values.

#include <cstdint>
#include <string_view>

#include "compute/core/files/input_files.hpp"
#include "compute/core/scene/scene.hpp"

namespace warpglass {

void add_to_checksum(std::uint64_t& sum, const char* bytes, std::size_t count);
std::uint64_t checksum_of_text(std::string_view text);

/// Continues `sum` over a file's contents. It is read again only if its stamp has changed.
std::uint64_t checksum_of_file(const std::string& path, std::uint64_t sum = 0);

/// The checksum of the files that a scene names, and then of its other `inputs`, such as their textures.
std::uint64_t checksum_of_inputs(const Scene& scene, const InputFiles& inputs);

}  // namespace warpglass
