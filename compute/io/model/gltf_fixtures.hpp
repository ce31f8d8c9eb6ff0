#pragma once

#include "compute/io/model/gltf_nodes.hpp"

namespace warpglass {

/// Adds the camera and the punctual light that a node may hold.
void read_gltf_fixtures(const GltfDocument& document, const nlohmann::json& node,
                        const Affine<double>& placement, Model& model);

/// The transforms of a node's EXT_mesh_gpu_instancing, or the identity alone.
std::vector<Affine<double>> read_gltf_instances(const GltfDocument& document, const nlohmann::json& node);

}  // namespace warpglass
