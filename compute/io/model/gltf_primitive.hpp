#pragma once

#include "compute/io/mesh/mesh.hpp"
#include "compute/io/model/gltf_document.hpp"

namespace warpglass {

/// The triangles of a glTF primitive, from its accessors or its Draco data. `name` is as in "mesh 3".
Mesh read_gltf_primitive(const GltfDocument& document, const nlohmann::json& primitive,
                         const std::string& name);

}  // namespace warpglass
