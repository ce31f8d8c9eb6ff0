#pragma once

#include "compute/io/mesh/mesh.hpp"
#include "compute/io/model/gltf_document.hpp"

namespace warpglass {

/// Whether a primitive's mode is one of triangles, and not of points or lines.
inline bool has_triangles(const nlohmann::json& primitive) {
  constexpr int first_triangle_mode = 4;
  return primitive.value("mode", first_triangle_mode) >= first_triangle_mode;
}

/// The triangles of a glTF primitive, from its accessors or its Draco data. `name` is as in "mesh 3".
Mesh read_gltf_primitive(const GltfDocument& document, const nlohmann::json& primitive,
                         const std::string& name);

/// How much one of a skin's joints moves a vertex.
struct JointWeight {
  int vertex = 0;
  int joint = 0;
  double weight = 0;
};

struct SkinnedPrimitive {
  Mesh mesh;
  std::vector<JointWeight> weights;
};

SkinnedPrimitive read_skinned_primitive(const GltfDocument& document, const nlohmann::json& primitive,
                                        const std::string& name);

}  // namespace warpglass
