// Untangling goes in rounds. Each finds what crosses, touches or lies inside something, and moves it a short
// way toward where it belongs, while whatever is near keeps its side.

#include "compute/cloth/untangle/untangle.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "compute/cloth/setup/clearance.hpp"
#include "compute/cloth/untangle/constraint.hpp"
#include "compute/cloth/untangle/contours.hpp"
#include "compute/cloth/untangle/intruders.hpp"
#include "compute/cloth/untangle/report.hpp"

namespace warpglass::cloth {
namespace {

class Untangler {
 public:
  Untangler(const ClothSpec& spec, const Scene& scene, MeshLayout& layout)
      : spec_(spec),
        layout_(layout),
        given_(layout.start),
        has_interior_(layout.parts.size()),
        report_(scene, layout, given_) {
    for (std::size_t part = 0; part < layout.body_parts; ++part) {
      // Anything deeper is a mistake in the scene, and not rounding or a tight fit.
      limits_.push_back(std::max(0.05 * length(spec.bodies[part].mesh_source.bounds().size()),
                                 10.0 * layout.parts[part].contact_offset));
    }
    const Vec3d gravity = spec.settings.forces.gravity.as<double>();
    up_ = gravity == Vec3d{} ? Vec3d{0, 1, 0} : -normalized(gravity);
  }

  void run() {
    constexpr int max_rounds = 100;
    constexpr int max_clear_rounds = 6;
    const Survey first(spec_, layout_, NearPair::touching_share, 0);
    find_interiors(first);
    if (first.crossings.empty() && first.near_pairs.empty() && intruders_.empty()) {
      return;
    }
    report_.note_contacts(first, intruders_);

    const ConstraintSolver solver(layout_);
    open_closed_seams(solver);
    for (int round = 0, clear_rounds = 0, phase_start = 0;; ++round) {
      const double step = step_of(round - phase_start);
      const Survey survey(spec_, layout_, 1, 2 * step);
      const bool is_clear = survey.crossings.empty() && intruders_.empty();
      clear_rounds += is_clear ? 1 : 0;
      if (is_clear &&
          (clear_rounds > max_clear_rounds ||
           (clear_rounds > 1 && std::ranges::none_of(survey.near_pairs, &NearPair::is_touching)))) {
        break;
      }
      if (!is_clear && (round >= max_rounds || has_gone_too_far())) {
        if (survey.crossings.empty()) {
          report_.refuse(intruders_[0], intruders_, limits_[part_of_node(intruders_[0].node)]);
        }
        report_.refuse(first, survey);
      }
      const bool smooths_folds = round >= 6 && round % 3 == 0;
      const bool had_intruders = !intruders_.empty();
      move(solver.solve(constraints(survey, solver, step, smooths_folds), 2 * step),
           tangled_only_in_themselves(survey));
      phase_start = had_intruders && intruders_.empty() ? round + 1 : phase_start;
    }
    for (int part = 0; part < std::ssize(limits_); ++part) {
      if (const double furthest = furthest_move(part); furthest > 1e-3 * layout_.parts[part].contact_offset) {
        layout_.warnings.push_back(report_.moved(part, furthest));
      }
    }
  }

 private:
  int part_of_node(int node) const { return layout_.nodes[node].part; }
  int part_of_face(int face) const { return layout_.part_of(layout_.faces[face]); }

  /// Steps start at half a thickness, and grow to a fraction of the triangles' size.
  double step_of(int round) const {
    double offset = 0;
    double spacing = 1e30;
    for (std::size_t part = 0; part < layout_.body_parts; ++part) {
      offset = std::max<double>(offset, layout_.parts[part].contact_offset);
      spacing = std::min(spacing, layout_.sources[part].spacing);
    }
    return std::max(offset, std::min(offset * std::pow(1.2, round), 0.15 * spacing));
  }

  /// Whether the nodes behind an open surface belong in front of it, as those of a tight garment do. They
  /// stay if they are deep within it, or lie on it as in a bowl, or if only a few reach in through its
  /// opening.
  bool is_open_surface_solid(int part, const std::vector<Intruder>& intruders, const Survey& survey) const {
    Vec3d ways;
    for (const Intruder& intruder : intruders) {
      if (intruder.depth() > limits_[part_of_node(intruder.node)]) {
        return false;
      }
      ways += normalized(intruder.exit.points.offset) / static_cast<double>(intruders.size());
    }
    const auto crosses = [&](const Crossing& crossing) { return part_of_face(crossing.second) == part; };
    return !intruders.empty() && dot(ways, up_) < 0.5 &&
           (2 * intruders.size() > layout_.sources[part_of_node(intruders[0].node)].nodes.size() ||
            std::ranges::any_of(survey.crossings, crosses));
  }

  /// Decides which parts have an inside that bodies must leave, and finds the nodes there.
  void find_interiors(const Survey& survey) {
    for (int part = 0; part < std::ssize(layout_.parts); ++part) {
      const Part& own = layout_.parts[part];
      const auto& mesh = layout_.sources[part].mesh;
      if (own.is_collider ? !mesh || spec_.obstacles[part - layout_.body_parts].is_hollow : !own.is_solid) {
        continue;
      }
      const std::vector<Intruder> intruders = find_intruders(layout_, part);
      has_interior_[part] = mesh->is_closed || is_open_surface_solid(part, intruders, survey);
      if (has_interior_[part]) {
        intruders_.insert(intruders_.end(), intruders.begin(), intruders.end());
      }
    }
    const auto excess = [&](const Intruder& intruder) {
      return intruder.depth() - limits_[part_of_node(intruder.node)];
    };
    if (const auto deepest = std::ranges::max_element(intruders_, {}, excess);
        deepest != intruders_.end() && excess(*deepest) > 0) {
      report_.refuse(*deepest, intruders_, limits_[part_of_node(deepest->node)]);
    }
  }

  /// Where a seam starts closed, draws each stitched node back into its own panel by the seam's gap.
  void open_closed_seams(const ConstraintSolver& solver) {
    std::vector<Constraint> all;
    double widest = 0;
    for (const SeamSpring& stitch : std::span(layout_.seam_springs).first(layout_.stitches)) {
      const int node = stitch.nodes[0];
      const double gap =
          seam_gap(layout_.parts[part_of_node(node)], layout_.parts[part_of_node(stitch.nodes[1])]);
      if (length(stitch.sum(given_.data())) < 1.5 * gap) {
        Vec3d inward;
        for (const int other : solver.neighbors(node)) {
          inward += layout_.is_on_seam[other] != 0 ? Vec3d{} : normalized(given_[other] - given_[node]);
        }
        all.push_back({{node, stitch.nodes[1], 0, 0, 0, stitch.nodes[1]},
                       {1, -1},
                       normalized(inward).as<float>(),
                       static_cast<float>(gap)});
        widest = std::max(widest, gap);
      }
    }
    if (!all.empty()) {
      move(solver.solve(all, widest), std::vector<bool>(layout_.parts.size(), true));
    }
  }

  std::vector<Constraint> constraints(const Survey& survey, const ConstraintSolver& solver, double step,
                                      bool smooths_folds) const {
    // The nodes inside something go first, since their way out is certain.
    std::vector<Constraint> all;
    if (intruders_.empty()) {
      all = separate_crossings(layout_, survey, has_interior_, up_, step, smooths_folds);
    }
    std::set<std::pair<int, int>> tangled;  // a node, and a part that it may be on the wrong side of
    const auto entangle = [&](int node, int part) {
      if (node < layout_.body_nodes) {
        for (const int other : solver.neighbors(node)) {
          tangled.insert({other, part});
        }
      }
    };
    for (const Intruder& intruder : intruders_) {
      const Vec3i corners = layout_.faces[intruder.exit.face].corners;
      const auto weight = [&](int k) { return static_cast<float>(intruder.exit.points.weights.at(k)); };
      const double clear = intruder.depth() + contact_distance(layout_.parts[part_of_node(intruder.node)],
                                                               layout_.parts[intruder.part], false);
      all.push_back({{intruder.node, corners.x, corners.y, 0, 0, corners.z},
                     {1, weight(1), weight(2), 0, 0, weight(3)},
                     -normalized(intruder.exit.points.offset).as<float>(),
                     static_cast<float>(std::min(clear, step))});
      entangle(intruder.node, intruder.part);
    }

    for (const Crossing& crossing : survey.crossings) {
      const Vec3i a = layout_.faces[crossing.first].corners;
      const Vec3i b = layout_.faces[crossing.second].corners;
      for (int k = 0; k < 3; ++k) {
        entangle(a[k], part_of_node(b[k]));
        entangle(b[k], part_of_node(a[k]));
      }
    }

    for (const NearPair& pair : survey.near_pairs) {
      const auto& [a, b, c, d] = pair.nodes;
      const auto is_tangled = [&](int node) {
        return tangled.contains({node, part_of_node(part_of_node(node) == part_of_node(a) ? d : a)});
      };
      if (std::ranges::none_of(pair.nodes, is_tangled)) {
        const bool is_pushed = pair.is_touching() || std::ranges::any_of(pair.nodes, [&](int node) {
                                 return layout_.start[node] != given_[node];
                               });
        const float amount = std::min(pair.wanted - pair.distance, is_pushed ? static_cast<float>(step) : 0);
        all.push_back({{a, b, c, 0, 0, d},
                       {pair.weights[0], pair.weights[1], pair.weights[2], 0, 0, pair.weights[3]},
                       pair.direction,
                       amount});
      }
    }
    add_analytic_colliders(step, all);
    return all;
  }

  void add_analytic_colliders(double step, std::vector<Constraint>& all) const {
    for (const auto& [shape, collider_node] : layout_.colliders) {
      for (int node = 0; node < layout_.body_nodes; ++node) {
        if (const Separation apart = clearance(layout_, shape, node);
            apart.gap < 2 * step && layout_.nodes[node].is_free()) {
          all.push_back({{node, 0, 0, 0, 0, collider_node},
                         {1, 0, 0, 0, 0, -1},
                         apart.normal.as<float>(),
                         static_cast<float>(-apart.gap)});
        }
      }
    }
  }

  /// For each part, whether it crosses or touches itself and nothing else.
  std::vector<bool> tangled_only_in_themselves(const Survey& survey) const {
    std::vector<bool> with_itself(layout_.parts.size());
    std::vector<bool> with_others(layout_.parts.size());
    const auto note = [&](int first, int second) {
      std::vector<bool>& marks = first == second ? with_itself : with_others;
      marks[first] = marks[second] = true;
    };
    for (const Intruder& intruder : intruders_) {
      note(part_of_node(intruder.node), intruder.part);
    }
    for (const Crossing& crossing : survey.crossings) {
      note(part_of_face(crossing.first), part_of_face(crossing.second));
    }
    for (const NearPair& pair : survey.near_pairs) {
      if (pair.is_touching()) {
        note(part_of_face(pair.faces.first), part_of_face(pair.faces.second));
      }
    }
    for (std::size_t part = 0; part < with_itself.size(); ++part) {
      with_itself[part] = with_itself[part] && !with_others[part];
    }
    return with_itself;
  }

  /// A mesh that crosses itself has a flaw, and no strain, so the rest shape of a part that `is_mended` moves
  /// too.
  void move(const std::vector<Vec3d>& moves, const std::vector<bool>& is_mended) {
    for (int node = 0; node < layout_.body_nodes; ++node) {
      layout_.start[node] += moves[node];
      layout_.rest[node] += is_mended[part_of_node(node)] ? moves[node] : Vec3d{};
    }
    std::set<int> parts;
    for (const Intruder& intruder : std::exchange(intruders_, {})) {
      parts.insert(intruder.part);
    }
    for (const int part : parts) {
      std::ranges::copy(find_intruders(layout_, part), std::back_inserter(intruders_));
    }
  }

  double furthest_move(int part) const {
    double furthest = 0;
    for (const int node : layout_.sources[part].nodes) {
      furthest = std::max(furthest, length(layout_.start[node] - given_[node]));
    }
    return furthest;
  }

  bool has_gone_too_far() const {
    for (int part = 0; part < std::ssize(limits_); ++part) {
      if (furthest_move(part) > 1.5 * limits_[part]) {
        return true;
      }
    }
    return false;
  }

  const ClothSpec& spec_;
  MeshLayout& layout_;
  std::vector<Vec3d> given_;
  std::vector<double> limits_;  ///< The deepest that each body may start inside something.
  Vec3d up_;
  std::vector<bool> has_interior_;
  std::vector<Intruder> intruders_;
  UntangleReport report_;
};

}  // namespace

void untangle(const ClothSpec& spec, const Scene& scene, MeshLayout& layout) {
  Untangler(spec, scene, layout).run();
}

}  // namespace warpglass::cloth
