#pragma once

// A mesh's file, made ready for Assimp.

#include <optional>
#include <string>

namespace warpglass {

/// Nothing for an STL in text. Throws InputError if it is cut short.
std::optional<std::string> binary_stl_bytes(const std::string& path);

/// Assimp knows keywords in lower case only. This suits a file whose names do not matter.
std::string lower_case_mesh_text(const std::string& path, std::size_t most_bytes);

}  // namespace warpglass
