#pragma once

#include <memory>
#include <string>

#include "compute/io/mesh/mesh.hpp"

namespace warpglass {

inline constexpr std::size_t largest_mesh_bytes = 1'000'000'000;

/// A watertight surface, whose coincident vertices are welded.
struct ClosedMesh : Mesh {
  bool oriented = false;  ///< Whether all neighbouring triangles wind the same way.

  std::size_t bytes() const {
    return sizeof(Vec3d) * vertices.size() + sizeof(triangles[0]) * triangles.size();
  }
};

/// Reads STL or OBJ. Throws InputError, which gives the place of a hole.
std::shared_ptr<const ClosedMesh> read_closed_mesh(const std::string& path);

}  // namespace warpglass
