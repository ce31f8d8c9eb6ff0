#pragma once

#include "compute/io/mesh/vertex_animation.hpp"

namespace warpglass {

struct AnimatedMesh {
  Mesh mesh;                  ///< In the pose of the first sample.
  VertexAnimation animation;  ///< Empty for a mesh that keeps still.
};

bool is_gltf_file(const std::string& path);

/// All of a glTF scene's triangles as one mesh, posed by its nodes, skins and morph targets. `clip` is an
/// animation's name or number, "none", or empty for the first if there is one. Throws InputError.
AnimatedMesh read_gltf_mesh(const std::string& path, const std::string& clip);

}  // namespace warpglass
