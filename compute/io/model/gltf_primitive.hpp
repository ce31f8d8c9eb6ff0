#pragma once

#include "compute/io/mesh/mesh.hpp"
#include "compute/io/model/gltf_document.hpp"

namespace warpglass {

/// Whether a primitive's mode is one of triangles, and not of points or lines.
inline bool has_triangles(const nlohmann::json& primitive) {
  constexpr int first_triangle_mode = 4;
  return primitive.value("mode", first_triangle_mode) >= first_triangle_mode;
}

/// How much one of a skin's joints moves a vertex.
struct JointWeight {
  int vertex = 0;
  int joint = 0;
  double weight = 0;
};

struct GltfPrimitive {
  Mesh mesh;
  std::vector<VertexExtras> extras;  ///< Empty if it has no tangents, second coordinates or vertex alpha.
  std::vector<JointWeight> weights;  ///< Empty unless they were asked for.
};

/// The triangles of a glTF primitive, from its accessors or its Draco data. `name` is as in "mesh 3".
GltfPrimitive read_gltf_primitive(const GltfDocument& document, const nlohmann::json& primitive,
                                  const std::string& name, bool is_skinned);

}  // namespace warpglass
