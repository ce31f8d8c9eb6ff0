#pragma once

#include <optional>

#include "compute/io/model/gltf_document.hpp"

namespace warpglass {

/// A node of a glTF scene, with the properties that an animation may change.
struct GltfNode {
  const nlohmann::json* json = nullptr;
  std::size_t index = 0;  ///< Its index in the file.
  int parent = -1;        ///< Its parent's position in the list.
  std::vector<double> translation;
  std::vector<double> rotation;  ///< A quaternion, as x, y, z and w.
  std::vector<double> scale;
  std::vector<double> weights;  ///< Those of its mesh's morph targets.
  std::optional<Affine<double>> matrix;
};

/// The nodes of the default scene, each after its parent.
std::vector<GltfNode> read_gltf_nodes(const GltfDocument& document);

Affine<double> local_transform(const GltfNode& node);
std::vector<Affine<double>> global_transforms(const std::vector<GltfNode>& nodes);

/// Converts a column-major 4×4 matrix.
inline Affine<double> affine_from_columns(const double* m) {
  return {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

}  // namespace warpglass
