#pragma once

#include "compute/cloth/setup/layout.hpp"

namespace warpglass::cloth {

/// An edge that only one of a shell's faces has.
struct BoundaryEdge {
  int tail = 0;
  int head = 0;
  int apex = 0;
  double length = 0;  ///< At rest, as are the face's height over it and the foot of that height.
  double height = 0;
  double foot = 0;  ///< A fraction from the tail to the head.

  /// Calls `add(node, weight)` for a sum of positions that is `scale` times the unit vector from the edge
  /// into its face.
  template <class Add>
  void add_inward(double scale, const Add& add) const {
    add(apex, scale / height);
    add(tail, -scale * (1 - foot) / height);
    add(head, -scale * foot / height);
  }
};

/// The boundaries of a layout's shells.
class Boundary {
 public:
  explicit Boundary(const MeshLayout& layout);

  /// They are in the order of their faces.
  const std::vector<BoundaryEdge>& edges() const { return edges_; }

  /// The indices of a node's edges.
  std::span<const int> edges_at(int node) const { return of_nodes_[node]; }

  struct Path {
    std::vector<int> nodes;
    std::vector<double> lengths;  ///< The distance along it to each node.
  };

  /// The shorter way along a boundary. It is empty unless both nodes are on the same one.
  Path path(int from, int to) const;

 private:
  Path walk(int from, int to, bool forward) const;

  std::vector<BoundaryEdge> edges_;
  Groups of_nodes_;
};

}  // namespace warpglass::cloth
