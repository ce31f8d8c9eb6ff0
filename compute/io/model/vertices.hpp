#pragma once

#include <vector>

#include "compute/io/model/model.hpp"

namespace warpglass {

/// Removes the vertices that are not `kept`. No triangle may use them.
void keep_vertices(ModelMesh& mesh, const std::vector<bool>& kept);

void merge_equal_vertices(ModelMesh& mesh);

/// Gives each corner the mean normal of the faces around its position, apart from those across a crease. The
/// vertices must have no normals yet.
void smooth_normals(ModelMesh& mesh);

}  // namespace warpglass
