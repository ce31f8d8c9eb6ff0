#pragma once

// The readers of models. Their indices are in range, and `read_model_file` cleans up the rest.

#include <string>

#include "compute/io/mesh/mesh.hpp"
#include "compute/io/model/model.hpp"

namespace warpglass {

Model read_gltf(const std::string& path, const ModelPose& pose);

/// An OBJ, PLY or STL file, with its materials.
Model read_mesh_as_model(const std::string& path);

/// Whether a box is further from the origin than twice its size, so that it gains precision by being centred.
inline bool is_far_from_origin(const Bounds<double>& bounds) {
  return !bounds.is_empty() && max_component(absolute(bounds.center())) > 2 * max_component(bounds.size());
}

/// Interleaves all of a mesh's triangles, or its points if it has none, with `origin` moved to zero.
ModelMesh interleaved(const Mesh& mesh, Vec3d origin = {});

}  // namespace warpglass
