#pragma once

#include "compute/cloth/setup/layout.hpp"

namespace warpglass::cloth {

/// A lower bound on a relative displacement: direction · Σ weight × a node's displacement ≥ amount.
struct Constraint {
  std::array<int, 6> nodes{};
  std::array<float, 6> weights{};
  Vec3 direction;
  float amount = 0;
};

/// Finds small, smooth displacements of the bodies' nodes that meet constraints.
class ConstraintSolver {
 public:
  /// The layout must outlive this.
  explicit ConstraintSolver(const MeshLayout& layout);

  /// Each node's displacement, which is at most `longest` beyond its body's shift. A body without pins moves
  /// rigidly if that will do.
  std::vector<Vec3d> solve(const std::vector<Constraint>& constraints, double longest) const;

  /// The nodes that share an element with a body's node.
  std::span<const int> neighbors(int node) const { return neighbors_[node]; }

 private:
  std::vector<Vec3d> translations(const std::vector<Constraint>& constraints, double longest) const;
  void project(const std::vector<Constraint>& constraints, std::vector<Vec3d>& moves) const;
  void smooth(std::vector<Vec3d>& moves) const;

  const MeshLayout& layout_;
  Groups neighbors_;
  std::vector<double> mobilities_;
  std::vector<double> looseness_;  ///< For each part, 1 if it is a body without pins, and otherwise 0.
};

}  // namespace warpglass::cloth
