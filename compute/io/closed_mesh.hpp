#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "compute/core/vec.hpp"

namespace warpglass {

inline constexpr std::size_t largest_mesh_bytes = 1'000'000'000;

/// A surface with an inside. Vertices at the same place are one.
struct ClosedMesh {
  std::vector<Vec3> vertices;
  std::vector<std::array<int, 3>> triangles;
  bool oriented = false;  ///< Whether all neighbouring triangles wind the same way.

  std::size_t bytes() const {
    return sizeof(Vec3) * vertices.size() + sizeof(triangles[0]) * triangles.size();
  }
};

/// Reads STL or OBJ. Throws InputError, which gives the place of a hole.
std::shared_ptr<const ClosedMesh> read_closed_mesh(const std::string& path);

}  // namespace warpglass
