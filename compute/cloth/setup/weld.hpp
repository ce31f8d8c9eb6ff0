#pragma once

#include <algorithm>

#include "compute/io/mesh/mesh.hpp"

namespace warpglass::cloth {

template <class Visit>
void for_each_corner(const Mesh& mesh, const Visit& visit) {
  for (const Vec3i triangle : mesh.triangles) {
    std::for_each_n(std::array{triangle.x, triangle.y, triangle.z}.begin(), 3, visit);
  }
  for (const Corners4& tetrahedron : mesh.tetrahedra) {
    std::for_each(tetrahedron.begin(), tetrahedron.end(), visit);
  }
}

/// How near a boundary vertex must be to another, or to an edge, to be on the same seam.
inline double seam_tolerance(double edge_length, double mesh_size) {
  return min(0.01 * edge_length, 1e-4 * mesh_size);
}

/// For each vertex, the first one at the same position: to six significant digits or, if both are on a
/// boundary of a mesh without stitches, to within `seam_tolerance`.
std::vector<int> weld_vertices(const Mesh& mesh);

}  // namespace warpglass::cloth
