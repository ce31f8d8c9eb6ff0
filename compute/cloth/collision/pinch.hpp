#pragma once

// Finds where a deforming collider is about to pinch a body, against itself or against another collider. An
// animation may pass through itself, as in an armpit, so the collider must yield there.

#include "compute/cloth/collision/bvh.hpp"

namespace warpglass::cloth {

/// A segment from a collider's surface, along its normal, through a body.
struct Probe {
  Vec3d origin;
  Vec3d direction;
  Vec3d velocity;    ///< The surface's, at the origin.
  double clearance;  ///< The room that the body needs between two colliders.
  double lookahead;  ///< The time for which their closing speed is allowed for.

  WG_STEP double length() const { return clearance + 2 * lookahead * std::abs(dot(velocity, direction)); }

  WG_STEP bool is_pinched_by(double distance, Vec3d other_velocity) const {
    return distance < clearance + lookahead * max(dot(velocity - other_velocity, direction), 0.0);
  }
};

/// Whether a probe meets a face that is near enough, and squarely enough opposite, to hold a body between
/// them.
WG_STEP bool pinches(const World& world, const Probe& probe, Vec3i corners) {
  constexpr double min_cosine = 0.5;
  const Vec3d b = world.positions[corners.y] - world.positions[corners.x];
  const Vec3d c = world.positions[corners.z] - world.positions[corners.x];
  const Vec3d offset = probe.origin - world.positions[corners.x];
  const Vec3d normal = cross(b, c);
  const double facing = -dot(probe.direction, normal);
  const Vec3d turned = cross(offset, probe.direction) / facing;
  const double u = dot(c, turned);
  const double v = -dot(b, turned);
  const double distance = dot(offset, normal) / facing;
  return square(facing) > square(min_cosine) * dot(normal, normal) && u >= 0 && v >= 0 && u + v <= 1 &&
         distance > 1e-3 * probe.clearance && probe.is_pinched_by(distance, world.velocities[corners.x]);
}

/// Calls `visit(face)` for each of the colliders' faces whose box, at the end of the last broad phase's
/// motion, overlaps a probe's.
template <class Visit>
WG_STEP void for_each_face_near(const Contacts& contacts, const Probe& probe, const Visit& visit) {
  const Vec3d from = probe.origin - contacts.searched[0];
  const auto box =
      Bounds<float>{}.with(from.as<float>()).with((from + probe.length() * probe.direction).as<float>());
  const int top = contacts.box_levels - 1;
  for (int level = top, index = 0; level < top || index < box_branches;) {
    const Bounds<float> other = contacts.boxes[contacts.box_starts[level] + index].to;
    const bool has_colliders = (std::int64_t{index} + 1) << (3 * level) > contacts.body_faces;
    if (has_colliders && max_component(component_max(box.low - other.high, other.low - box.high)) <= 0) {
      if (level > 0) {
        --level;
        index *= box_branches;
        continue;
      }
      visit(index);
    }
    for (++index; level < top && index % box_branches == 0; ++level) {
      index /= box_branches;
    }
  }
}

/// Probes from the collider of a vertex-triangle pair, and stamps the faces that it pinches against. Returns
/// whether it pinches against anything.
WG_STEP bool probe_opposite(const World& world, const Pair& pair, int stamp) {
  // Room for several wrinkled layers, in contact offsets.
  constexpr double clearance = 20;
  const Contacts& contacts = world.contacts;
  const auto [first, second, third, last] = pair.nodes;
  const bool starts_on_body = first < world.body_nodes;
  bool is_pinched = false;
  const PairPoints<double> points{world.positions[first], world.positions[second], world.positions[third],
                                  world.positions[last]};
  const Vec3d offset = closest_points(pair.kind, points).offset;
  const Vec3d normal = normalized(cross(points[2] - points[1], points[3] - points[1]));
  const Probe probe{starts_on_body ? points[0] - offset : points[0],
                    (dot(offset, normal) > 0) == starts_on_body ? normal : -normal,
                    world.velocities[starts_on_body ? last : first],
                    clearance * world.parts[world.nodes[starts_on_body ? first : last].part].contact_offset,
                    2 * world.settings.substep};
  for (const AnalyticCollider& collider : contacts.colliders) {
    Collider shape = collider.shape;
    shape.point = world.positions[collider.node];
    const Separation apart = shape.separation(probe.origin, 0, 0);
    is_pinched = is_pinched || (dot(apart.normal, probe.direction) < -0.5 &&
                                probe.is_pinched_by(apart.gap, world.velocities[collider.node]));
  }
  for_each_face_near(contacts, probe, [&](int face) {
    if (const Vec3i corners = contacts.faces[face].corners; pinches(world, probe, corners)) {
      contacts.last_pinched[corners.x] = contacts.last_pinched[corners.y] = contacts.last_pinched[corners.z] =
          stamp;
      is_pinched = true;
    }
  });
  return is_pinched;
}

/// Stamps the nodes of a listed pair's deforming collider if that pinches the pair's body, and those
/// opposite.
WG_STEP void detect_pinch(const World& world, const Pair& pair, int stamp) {
  const Contacts& contacts = world.contacts;
  const int first = pair.nodes[0];
  const int last = pair.nodes[3];
  const bool starts_on_body = first < world.body_nodes;
  if (starts_on_body == (last < world.body_nodes) ||
      world.parts[world.nodes[starts_on_body ? last : first].part].deformation < 0) {
    return;
  }
  bool is_held = true;
  for (const int node : pair.nodes) {
    is_held = is_held && (node >= world.body_nodes || !world.nodes[node].is_free());
  }

  const bool is_pinched =
      is_held || (pair.kind == PairKind::vertex_triangle && probe_opposite(world, pair, stamp));
  for (const int node : pair.nodes) {
    if (is_pinched && node >= world.body_nodes) {
      contacts.last_pinched[node] = stamp;
    }
  }
}

}  // namespace warpglass::cloth
