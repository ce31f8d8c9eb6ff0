#pragma once

#include <span>
#include <vector>

#include "compute/io/model/model.hpp"

namespace warpglass {

/// The triangles must use none of the others.
void keep_vertices(ModelMesh& mesh, const std::vector<bool>& kept);

void merge_equal_vertices(ModelMesh& mesh);

/// Each corner gets the mean normal of the faces around its place that are not across a crease from its own.
/// The vertices must have no normals yet.
void smooth_normals(ModelMesh& mesh);

inline constexpr std::size_t most_polygon_corners = 10'000;

/// Adds a polygon of the mesh's vertices, which may be concave, as triangles.
void add_polygon(ModelMesh& mesh, std::span<const int> corners);

}  // namespace warpglass
