#pragma once

#include "compute/io/mesh/mesh.hpp"

namespace warpglass::cloth {

/// A flat piece of a sewing pattern: a simple polygon in the xy plane.
struct Panel {
  std::vector<Vec3d> outline;
  double spacing = 0;

  /// Positive if the outline runs anticlockwise.
  double signed_area() const;
  double perimeter() const;

  /// A corner whose edge to the next one touches a later edge or has no length, or -1.
  int first_crossing() const;

  int vertex_count() const;

  /// A constrained Delaunay triangulation of the outline and a triangular lattice within it. The corners are
  /// its first vertices, and the texture coordinates are the positions.
  Mesh mesh() const;
};

}  // namespace warpglass::cloth
