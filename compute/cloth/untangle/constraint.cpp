#include "compute/cloth/untangle/constraint.hpp"

#include <algorithm>

namespace warpglass::cloth {
namespace {

template <class MoveOf>
double shortfall(const Constraint& constraint, const MoveOf& move_of) {
  Vec3d change;
  for (std::size_t k = 0; k < constraint.nodes.size(); ++k) {
    change += constraint.weights.at(k) * move_of(constraint.nodes.at(k));
  }
  return constraint.amount - dot(change, constraint.direction.as<double>());
}

}  // namespace

ConstraintSolver::ConstraintSolver(const MeshLayout& layout)
    : layout_(layout), mobilities_(layout.nodes.size()), looseness_(layout.parts.size()) {
  // A pinned node moves only if nothing else can.
  constexpr double pinned_mobility = 1e-6;
  std::fill_n(looseness_.begin(), layout.body_parts, 1);
  for (int node = 0; node < layout.body_nodes; ++node) {
    mobilities_[node] = layout.nodes[node].is_free() ? 1 : pinned_mobility;
    looseness_[layout.nodes[node].part] *= layout.nodes[node].is_free() ? 1 : 0;
  }
  neighbors_ = grouped(layout.body_nodes, [&](const auto& add) {
    const auto join = [&](const auto& nodes) {
      for (const int a : nodes) {
        for (const int b : nodes) {
          if (a != b) {
            add(a, b);
          }
        }
      }
    };
    for (const auto& [corners, owned_corners, owned_edges] :
         std::span(layout.faces).first(layout.body_faces)) {
      join(std::array{corners.x, corners.y, corners.z});
    }
    for (const PartSource& source : layout.bodies()) {
      for (Corners4 corners : source.mesh->given.tetrahedra) {
        std::ranges::transform(corners, corners.begin(),
                               [&](int vertex) { return source.nodes[source.mesh->node_of[vertex]]; });
        join(corners);
      }
    }
  });
}

/// Each part's translation, by projection onto one constraint after another. It is 0 for a part that no
/// translation frees.
std::vector<Vec3d> ConstraintSolver::translations(const std::vector<Constraint>& constraints,
                                                  double longest) const {
  // A stack passes its shifts up by one body at a time.
  constexpr double max_projections = 2e8;
  const auto bodies = static_cast<double>(layout_.body_parts);
  const double sweeps =
      40 + std::min(4 * square(bodies), max_projections / static_cast<double>(constraints.size()));
  std::vector<Vec3d> shifts(layout_.parts.size());
  std::vector<double> worst(shifts.size());
  const auto part_of = [&](int node) { return layout_.nodes[node].part; };
  for (int sweep = 0; sweep < sweeps && (sweep == 0 || std::ranges::max(worst) > 1e-6 * longest); ++sweep) {
    std::ranges::fill(worst, 0);
    for (const Constraint& constraint : constraints) {
      const int first = part_of(constraint.nodes.front());
      const int second = part_of(constraint.nodes.back());
      const double missing = shortfall(constraint, [&](int node) { return shifts[part_of(node)]; });
      const Vec3d move =
          missing / (looseness_[first] + looseness_[second]) * constraint.direction.as<double>();
      if (first != second && looseness_[first] + looseness_[second] > 0 && missing > 0) {
        shifts[first] += looseness_[first] * move;
        shifts[second] -= looseness_[second] * move;
        worst[first] = std::max(worst[first], missing);
        worst[second] = std::max(worst[second], missing);
      }
    }
  }
  for (std::size_t part = 0; part < shifts.size(); ++part) {
    if (worst[part] > 1e-2 * longest || length(shifts[part]) > bodies * longest) {
      shifts[part] = {};
    }
  }
  return shifts;
}

void ConstraintSolver::project(const std::vector<Constraint>& constraints, std::vector<Vec3d>& moves) const {
  for (const Constraint& constraint : constraints) {
    const double missing = shortfall(constraint, [&](int node) { return moves[node]; });
    if (!(missing > 0)) {
      continue;
    }
    double compliance = 0;
    for (std::size_t k = 0; k < constraint.nodes.size(); ++k) {
      compliance += square(constraint.weights.at(k)) * mobilities_[constraint.nodes.at(k)];
    }
    // A free node with hardly any weight would otherwise go far, to spare a pinned one.
    const double multiplier = missing / compliance;
    for (std::size_t k = 0; compliance > 0 && k < constraint.nodes.size(); ++k) {
      const double move = multiplier * constraint.weights.at(k) * mobilities_[constraint.nodes.at(k)];
      moves[constraint.nodes.at(k)] +=
          clamped(move, -2 * missing, 2 * missing) * constraint.direction.as<double>();
    }
  }
}

/// One Jacobi sweep of the graph Laplacian, which spreads a dent's strain.
void ConstraintSolver::smooth(std::vector<Vec3d>& moves) const {
  const std::vector<Vec3d> before = moves;
  for (int node = 0; node < layout_.body_nodes; ++node) {
    if (layout_.nodes[node].is_free()) {
      for (const int other : neighbors_[node]) {
        moves[node] += (before[other] - before[node]) / (static_cast<double>(neighbors_[node].size()) + 2);
      }
    }
  }
}

std::vector<Vec3d> ConstraintSolver::solve(const std::vector<Constraint>& constraints, double longest) const {
  constexpr int smoothing_sweeps = 30;
  constexpr int last_sweeps = 10;
  const std::vector<Vec3d> shifts = translations(constraints, longest);
  std::vector<Vec3d> moves(layout_.nodes.size());
  for (int node = 0; node < layout_.body_nodes; ++node) {
    moves[node] = shifts[layout_.nodes[node].part];
  }
  for (int sweep = 0; sweep < smoothing_sweeps + last_sweeps; ++sweep) {
    project(constraints, moves);
    if (sweep < smoothing_sweeps) {
      smooth(moves);
    }
  }
  for (int node = 0; node < layout_.body_nodes; ++node) {
    const Vec3d shift = shifts[layout_.nodes[node].part];
    moves[node] = mix(shift, moves[node], min(1.0, longest / length(moves[node] - shift)));
  }
  return moves;
}

}  // namespace warpglass::cloth
