#pragma once

#include <array>
#include <vector>

#include "compute/cloth/linear_system.hpp"
#include "compute/cloth/membrane.hpp"
#include "compute/core/color.hpp"

namespace warpglass::cloth {

struct Model;

inline constexpr int no_half_edge = -1;

/// What never changes about a vertex. Half-edge 3t + k leaves corner k of triangle t for the next corner.
/// An unused slot names the vertex itself.
struct alignas(16) RestVertex {
  std::array<int, all_neighbors> neighbors;
  std::array<float, all_neighbors> bending;  ///< The constant stiffness against each neighbour.
  std::array<int, near_neighbors> outgoing;
  std::array<int, near_neighbors> incoming;
  float mass;
  float half_thickness;
  float reach;  ///< The largest circumradius of its triangles, with room for them to stretch.
  bool pinned;
};

struct Mesh {
  std::vector<Vec3d> positions;
  std::vector<RestVertex> vertices;
  std::vector<RestTriangle> triangles;
  std::vector<Rgba> colors;

  /// The slot of `vertex` that names `neighbor`. It takes the first unused one if there is none.
  int slot(int vertex, int neighbor);
};

Mesh build_mesh(const Model& model);

}  // namespace warpglass::cloth
