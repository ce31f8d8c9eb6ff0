#pragma once

#include <vector>

#include "compute/io/model/model.hpp"

namespace warpglass {

/// The triangles must use none of the others.
void keep_vertices(ModelMesh& mesh, const std::vector<bool>& kept);

void merge_equal_vertices(ModelMesh& mesh);

/// Each corner gets the mean normal of the faces around its place that are not across a crease from its own.
/// The vertices must have no normals yet.
void smooth_normals(ModelMesh& mesh);

}  // namespace warpglass
