#pragma once

// The one reader of each mesh format. `read_mesh_file` chooses among them.

#include "compute/io/mesh/mesh.hpp"

namespace warpglass {

Mesh read_obj(const std::string& path, NonFinite non_finite);
Mesh read_ply(const std::string& path, NonFinite non_finite);
Mesh read_stl(const std::string& path, NonFinite non_finite);
Mesh read_gmsh(const std::string& path);
Mesh read_tetgen(const std::string& path);

}  // namespace warpglass
