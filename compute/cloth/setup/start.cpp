#include <algorithm>

#include "compute/cloth/collision/analytic_colliders.hpp"
#include "compute/cloth/setup/layout.hpp"

namespace warpglass::cloth {
namespace {

/// Whether a box contains a point, with a tolerance so that one on its surface counts.
bool holds(const Bounds<double>& box, Vec3d place) {
  return max(max_component(box.low - place), max_component(place - box.high)) <= 1e-12 * (1 + length(place));
}

/// Pins the nodes in a region, and returns whether there are any. A node in several regions follows the last.
bool pin_nodes(const Pin& pin, MeshLayout& layout) {
  bool holds_any = false;
  const auto hold = [&](int node) {
    layout.nodes[node].motion = pin.motion;
    holds_any = true;
  };
  for (int node = 0; node < layout.body_nodes && pin.kind != Pin::Kind::vertices; ++node) {
    const Vec3d place = layout.rest[node];
    if (pin.kind == Pin::Kind::box ? holds(pin.box, place)
                                   : length(place - pin.center) <= pin.radius * (1 + 1e-9)) {
      hold(node);
    }
  }
  for (const double vertex : pin.vertices) {
    const PartSource& source =
        *std::find_if(layout.sources.begin(), layout.sources.end(), [&](const PartSource& each) {
          return vertex - each.first_vertex < static_cast<double>(each.mesh->node_of.size());
        });
    if (const int node = source.mesh->node_of[static_cast<int>(vertex) - source.first_vertex]; node >= 0) {
      hold(source.nodes[node]);
    }
  }
  return holds_any;
}

/// A node's gap to a collider. It is negative where the penalty would act.
Separation clearance(const MeshLayout& layout, const Collider& collider, int node) {
  Separation separation = separation_from(collider, hard_radius(collider, layout.reaches[node]),
                                          layout.start[node] - collider.point);
  separation.gap -= layout.parts[layout.nodes[node].part].depth;
  return separation;
}

/// Moves a body's nodes out of a collider, and returns whether any moved. A free body that only rests on it
/// is lifted rigidly, which leaves it unstrained.
bool move_out(const PartSource& source, const Collider& collider, bool is_whole, MeshLayout& layout) {
  const double slack = 1e-6 * source.spacing;
  Separation deepest{-slack, {}};
  for (const int node : source.nodes) {
    const Separation separation = clearance(layout, collider, node);
    if (layout.nodes[node].is_free() && separation.gap < -slack) {
      deepest = separation.gap < deepest.gap ? separation : deepest;
      layout.start[node] -= is_whole ? Vec3d{} : separation.gap * separation.normal;
    }
  }
  for (std::size_t i = 0; is_whole && i < source.nodes.size(); ++i) {
    layout.start[source.nodes[i]] -= deepest.gap * deepest.normal;
  }
  return deepest.gap < -slack;
}

/// Moves a body out of all analytic colliders. Where two overlap, this takes several rounds.
void leave_colliders(const PartSource& source, std::vector<bool>& was_entered, MeshLayout& layout) {
  constexpr int max_rounds = 64;
  bool is_whole = std::all_of(source.nodes.begin(), source.nodes.end(),
                              [&](int node) { return layout.nodes[node].is_free(); });
  for (std::size_t c = 0; c < layout.colliders.size(); ++c) {
    if (std::any_of(source.nodes.begin(), source.nodes.end(), [&](int node) {
          return layout.colliders[c].shape.separation(layout.start[node], 0, 0).gap < -1e-6 * source.spacing;
        })) {
      was_entered[c] = true;
      is_whole = false;
    }
  }
  bool moved = true;
  for (int round = 0; moved && round < max_rounds; ++round) {
    moved = false;
    for (const AnalyticCollider& collider : layout.colliders) {
      moved = move_out(source, collider.shape, is_whole && round < max_rounds / 8, layout) || moved;
    }
  }
}

void set_going(const Body& body, const PartSource& source, MeshLayout& layout) {
  Vec3d moment;
  double mass = 0;
  for (const int node : source.nodes) {
    moment += layout.nodes[node].mass * layout.start[node];
    mass += layout.nodes[node].mass;
  }
  for (const int node : source.nodes) {
    if (layout.nodes[node].is_free()) {
      layout.start_velocities[node] = body.velocity + cross(body.spin, layout.start[node] - moment / mass);
    }
  }
}

}  // namespace

void prepare_start(const ClothSpec& spec, const Scene& scene, MeshLayout& layout) {
  for (const Entry& entry : scene.entries("pin")) {
    const Pin& pin = spec.pins[entry.index()];
    if (!pin_nodes(pin, layout)) {
      layout.warnings.push_back(pin.kind == Pin::Kind::box
                                    ? entry.diagnostic("min", "this box holds no vertex")
                                    : entry.diagnostic("shape", "this pin holds no vertex"));
    }
  }

  layout.start = layout.rest;
  layout.start_velocities.resize(layout.rest.size());
  std::vector<bool> was_entered(layout.colliders.size());
  double longest_edge = 0;
  for (std::size_t index = 0; index < spec.bodies.size(); ++index) {
    const Body& body = spec.bodies[index];
    const PartSource& source = layout.sources[index];
    const Vec3d middle = body.mesh_source.bounds().center();
    for (const int node : source.nodes) {
      layout.start[node] += (body.stretch - Vec3d{1, 1, 1}) * (layout.start[node] - middle);
    }
    leave_colliders(source, was_entered, layout);
    set_going(body, source, layout);
    longest_edge = std::max(longest_edge, source.longest_edge);
  }

  for (std::size_t c = 0; c < layout.colliders.size(); ++c) {
    const AnalyticCollider& collider = layout.colliders[c];
    const Entry entry = scene.entry("collider", layout.nodes[collider.node].part - spec.bodies.size());
    if (collider.shape.radius > 0 && longest_edge > collider.shape.radius) {
      layout.warnings.push_back(entry.diagnostic(
          "radius", "the mesh's triangles are larger than this, so the cloth will hover above it"));
    }
    if (was_entered[c]) {
      layout.warnings.push_back(entry.diagnostic(
          "shape", "the cloth starts inside this collider, so its free vertices are moved out first"));
    }
  }
}

}  // namespace warpglass::cloth
