#include <fmt/format.h>

#include <algorithm>

#include "compute/cloth/setup/clearance.hpp"
#include "compute/cloth/setup/surface.hpp"
#include "compute/cloth/untangle/untangle.hpp"
#include "compute/core/text.hpp"

namespace warpglass::cloth {
namespace {

/// Whether a box contains a point, with a tolerance so that one on its surface counts.
bool holds(const Bounds<double>& box, Vec3d place) {
  return max(max_component(box.low - place), max_component(place - box.high)) <= 1e-12 * (1 + length(place));
}

std::vector<int> nodes_of_pin(const Pin& pin, const MeshLayout& layout) {
  std::vector<int> nodes;
  for (int node = 0; node < layout.body_nodes && pin.kind != Pin::Kind::vertices; ++node) {
    const Vec3d place = layout.rest[node];
    if (pin.kind == Pin::Kind::box ? holds(pin.box, place)
                                   : length(place - pin.center) <= pin.radius * (1 + 1e-9)) {
      nodes.push_back(node);
    }
  }
  for (const double vertex : pin.vertices) {
    if (const int node = layout.node_of_vertex(static_cast<int>(vertex)); node >= 0) {
      nodes.push_back(node);
    }
  }
  return nodes;
}

/// Pins nodes. One in several regions follows the last. Returns, for each node, the deforming collider's part
/// that it follows, or -1.
std::vector<int> apply_pins(const ClothSpec& spec, const Scene& scene, MeshLayout& layout) {
  std::vector<int> followed(layout.body_nodes, -1);
  for (const Entry& entry : scene.entries("pin")) {
    const Pin& pin = spec.pins[entry.index()];
    const int part = static_cast<int>(layout.body_parts) + pin.collider;
    const bool deforms = pin.collider >= 0 && layout.parts[part].deformation >= 0;
    const std::vector<int> nodes = nodes_of_pin(pin, layout);
    for (const int node : nodes) {
      layout.nodes[node].motion = deforms ? follows_animation : pin.motion;
      followed[node] = deforms ? part : -1;
    }
    if (nodes.empty()) {
      layout.warnings.push_back(pin.kind == Pin::Kind::box
                                    ? entry.diagnostic("min", "this box holds no vertex")
                                    : entry.diagnostic("shape", "this pin holds no vertex"));
    }
  }
  return followed;
}

/// Attaches each node that follows a deforming collider to that collider's nearest face.
void attach_pins(const std::vector<int>& followed, MeshLayout& layout) {
  std::map<int, Surface> surfaces;
  for (int node = 0; node < layout.body_nodes; ++node) {
    if (followed[node] < 0) {
      continue;
    }
    const Surface& surface = surfaces.try_emplace(followed[node], layout, followed[node]).first->second;
    const Vec3i corners = layout.faces[surface.nearest(layout.start[node]).face].corners;
    const Vec3d origin = layout.start[corners.x];
    const Affine<double> frame{layout.start[corners.y] - origin, layout.start[corners.z] - origin,
                               normal_of_face(layout.start, corners), origin};
    layout.attachments.resize(layout.body_nodes);
    layout.attachments[node] = {corners, inverse(frame).point(layout.start[node])};
  }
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

/// Moves a body out of all analytic colliders. Where two overlap, this takes several rounds. `depths` records
/// how far it was in each.
void leave_colliders(const PartSource& source, std::vector<double>& depths, MeshLayout& layout) {
  constexpr int max_rounds = 64;
  bool is_whole = std::all_of(source.nodes.begin(), source.nodes.end(),
                              [&](int node) { return layout.nodes[node].is_free(); });
  for (std::size_t c = 0; c < layout.colliders.size(); ++c) {
    for (const int node : source.nodes) {
      if (const double gap = layout.colliders[c].shape.separation(layout.start[node], 0, 0).gap;
          gap < -1e-6 * source.spacing) {
        depths[c] = std::max(depths[c], -gap);
        is_whole = false;
      }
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
  const std::vector<int> followed = apply_pins(spec, scene, layout);
  layout.start = layout.rest;
  layout.start_velocities.resize(layout.rest.size());
  std::vector<double> depths(layout.colliders.size());
  double longest_edge = 0;
  for (std::size_t index = 0; index < spec.bodies.size(); ++index) {
    const Body& body = spec.bodies[index];
    const PartSource& source = layout.sources[index];
    const Vec3d middle = body.mesh_source.bounds().center();
    for (const int node : source.nodes) {
      layout.start[node] += (body.stretch - Vec3d{1, 1, 1}) * (layout.start[node] - middle);
    }
    leave_colliders(source, depths, layout);
    longest_edge = std::max(longest_edge, source.longest_edge);
  }
  untangle(spec, scene, layout);
  attach_pins(followed, layout);
  for (std::size_t index = 0; index < spec.bodies.size(); ++index) {
    set_going(spec.bodies[index], layout.sources[index], layout);
  }

  for (std::size_t c = 0; c < layout.colliders.size(); ++c) {
    const AnalyticCollider& collider = layout.colliders[c];
    const Entry entry = scene.entry("collider", layout.nodes[collider.node].part - spec.bodies.size());
    if (collider.shape.radius > 0 && longest_edge > collider.shape.radius) {
      layout.warnings.push_back(entry.diagnostic(
          "radius", "the mesh's triangles are larger than this, so the cloth will hover above it"));
    }
    if (depths[c] > 0) {
      layout.warnings.push_back(entry.diagnostic(
          "shape",
          fmt::format(
              "the cloth starts inside this collider, so its free vertices are moved out first, by up to {}",
              with_prefix(depths[c], "m"))));
    }
  }
}

}  // namespace warpglass::cloth
