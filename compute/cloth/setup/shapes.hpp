#pragma once

#include "compute/io/mesh/mesh.hpp"

namespace warpglass::cloth {

/// A sheet from the origin along x and z. Vertex `i + columns × j` is `i` steps along x and `j` along z.
Mesh sheet_mesh(double width, double depth, int columns, int rows);

/// A horizontal disc about the origin. Ring k has 6k vertices.
Mesh disc_mesh(double radius, int rings);

/// A block from the origin. Vertices are numbered along x, then y, then z, and each cell is five tetrahedra.
Mesh block_mesh(Vec3d size, Vec3i vertices);

/// A closed cylinder about the origin, with its axis along y.
Mesh cylinder_mesh(double radius, double height);

}  // namespace warpglass::cloth
