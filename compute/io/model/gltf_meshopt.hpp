#pragma once

#include "compute/io/model/gltf_document.hpp"

namespace warpglass {

/// A bufferView's meshopt extension, or null if it is not compressed.
const nlohmann::json* meshopt_extension(const nlohmann::json& holder);

/// Decodes the `bytes` that a meshopt extension names. `name` is as in "bufferView 3".
std::string decode_meshopt(const GltfDocument& document, const nlohmann::json& extension,
                           std::string_view bytes, const std::string& name);

}  // namespace warpglass
