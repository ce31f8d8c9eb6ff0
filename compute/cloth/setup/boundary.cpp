#include "compute/cloth/setup/boundary.hpp"

#include <algorithm>

namespace warpglass::cloth {

Boundary::Boundary(const MeshLayout& layout) {
  std::vector<Vec3i> triangles(layout.body_faces);
  std::transform(layout.faces.begin(), layout.faces.begin() + layout.body_faces, triangles.begin(),
                 [](const Face& face) { return face.corners; });
  const Groups all = edges_of(triangles, layout.body_nodes);
  std::vector<int> halves;
  for (int edge = 0; edge < all.count(); ++edge) {
    if (all[edge].size() == 1) {
      halves.push_back(all[edge][0]);
    }
  }
  std::ranges::sort(halves);
  for (const int half : halves) {
    const std::array<Vec3d, 3> rest = layout.rest_corners(half / 3);
    const Vec3d side = rest.at((half + 1) % 3) - rest.at(half % 3);
    const Vec3d arm = rest.at((half + 2) % 3) - rest.at(half % 3);
    edges_.push_back({tail_of(triangles, half), head_of(triangles, half), apex_of(triangles, half),
                      length(side), length(cross(side, arm)) / length(side),
                      dot(arm, side) / dot(side, side)});
  }
  of_nodes_ = grouped(layout.body_nodes, [&](const auto& add) {
    for (int edge = 0; edge < std::ssize(edges_); ++edge) {
      add(edges_[edge].tail, edge);
      add(edges_[edge].head, edge);
    }
  });
}

Boundary::Path Boundary::walk(int from, int to, bool forward) const {
  Path path{{from}, {0}};
  while (path.nodes.back() != to) {
    const std::span<const int> choices = edges_at(path.nodes.back());
    const auto next = std::ranges::find(choices, path.nodes.back(), [&](int edge) {
      return forward ? edges_[edge].tail : edges_[edge].head;
    });
    if (next == choices.end() || path.nodes.size() > edges_.size()) {
      return {};
    }
    path.nodes.push_back(forward ? edges_[*next].head : edges_[*next].tail);
    path.lengths.push_back(path.lengths.back() + edges_[*next].length);
    if (path.nodes.back() == from) {
      return {};
    }
  }
  return path;
}

Boundary::Path Boundary::path(int from, int to) const {
  const Path forward = walk(from, to, true);
  const Path backward = walk(from, to, false);
  const bool goes_back =
      forward.nodes.empty() || (!backward.nodes.empty() && backward.lengths.back() < forward.lengths.back());
  return goes_back ? backward : forward;
}

}  // namespace warpglass::cloth
