#pragma once

// The narrow phase: evaluates each contact pair at the trial positions. If CCD finds its motion free, the
// penalty acts along its true normal. Otherwise it acts along the normal at the time of impact, and the pair
// reports that time.

#include "compute/cloth/collision/analytic_colliders.hpp"
#include "compute/cloth/solver/solver_state.hpp"
#include "compute/cloth/solver/world.hpp"

namespace warpglass::cloth {

/// CCD accepts a motion that keeps this fraction of a pair's distance.
inline constexpr double ccd_kept_fraction = 0.1;

/// No motion brings a pair closer than this fraction of its activation distance.
inline constexpr double min_distance_fraction = 1e-3;

WG_STEP double room_to_keep(double distance_now, double activation_distance) {
  return max(ccd_kept_fraction * min(distance_now, activation_distance),
             min(min_distance_fraction * activation_distance, 0.99 * distance_now));
}

WG_STEP float pair_friction(const Part& first, const Part& second) {
  if (first.is_collider || second.is_collider) {
    return first.is_collider ? first.friction : second.friction;
  }
  return 0.5F * (first.friction + second.friction);
}

/// Scales a pair's activation distance by how squarely it meets. A vertex that slides over a flat mesh passes
/// internal edges, whose ghost contacts would otherwise push it sideways.
WG_STEP double active_fraction(PairKind kind, const PairPoints<double>& points, Vec3d normal) {
  constexpr float max_reduction = 0.3F;
  constexpr float reduction_per_radian = 2;
  constexpr float nearly_parallel = 0.1F;
  const bool of_edges = kind == PairKind::edge_edge;
  const Vec3 first = (of_edges ? points[1] - points[0] : points[2] - points[1]).as<float>();
  const Vec3 second = (points[3] - (of_edges ? points[2] : points[1])).as<float>();
  const Vec3 square_on = cross(normalized(first), normalized(second));
  const float tilt = length(cross(normal.as<float>(), normalized(square_on)));
  const float doubt = of_edges ? max(0.0F, 1 - length(square_on) / nearly_parallel) : 0;
  return 1 - min(reduction_per_radian * tilt + doubt, max_reduction);
}

/// Evaluates one pair. Returns the fraction of the motion from the safe positions that CCD blocks.
WG_STEP float evaluate_pair(const World& world, Pair& pair, int index, float inertia) {
  constexpr int max_planes = 100;
  const std::array<int, 4> nodes = pair.nodes;
  const PairKind kind = pair.kind;
  const double distance = pair.distance;
  PairPoints<double> start;
  PairPoints<double> end;
  PairPoints<double> travel;
  bool is_held = true;
  WG_UNROLL
  for (int k = 0; k < 4; ++k) {
    start[k] = world.safe[nodes[k]];
    end[k] = world.trial[nodes[k]];
    travel[k] = end[k] - start[k];
    is_held = is_held && !world.nodes[nodes[k]].is_free();
  }
  world.contacts.springs_of_pairs[index] = -1;
  const ClosestPoints<double> first = closest_points(kind, start);
  const double apart = length(first.offset);
  const double room = room_to_keep(apart, distance);
  const CcdResult<double> reached = conservative_advancement(kind, start, travel, first, room,
                                                             min(2 * room, 0.5 * (room + apart)), max_planes);
  const ClosestPoints<double> nearest = reached.time == 1 ? closest_points(kind, end) : reached.nearest;
  const Vec3d normal = normalized(nearest.offset);
  const auto blocked = static_cast<float>(1 - reached.time);
  ContactPenalty penalty{static_cast<float>(distance * active_fraction(kind, end, normal)), 0};
  const auto depth = static_cast<float>(penalty.width - dot(normal, weighted(nearest.weights, end)));
  if (is_held || !(depth > 0)) {
    pair.contact = {};
    return blocked;
  }
  Spring spring{.nodes = nodes, .pair = index};
  Vec3d moved;
  float compliance = 0;
  WG_UNROLL
  for (int k = 0; k < 4; ++k) {
    const Node node = world.nodes[nodes[k]];
    spring.weights[k] = static_cast<float>(nearest.weights[k]);
    moved += nearest.weights[k] * (end[k] - world.positions[nodes[k]]);
    if (node.is_free()) {
      compliance += max(square(spring.weights[k]), 0.01F) /
                    (contact_stiffness * inertia * node.mass + world.parts[node.part].material_stiffness);
    }
  }
  penalty.stiffness = 1 / compliance;
  spring.linearization = pair.contact.linearize(
      penalty, depth, normal.as<float>(), moved.as<float>(),
      pair_friction(world.parts[world.nodes[nodes[0]].part], world.parts[world.nodes[nodes[3]].part]));
  const int slot = add_atomically(world.contacts.counters[1], 1);
  world.contacts.springs_of_pairs[index] = slot;
  world.contacts.springs[slot] = spring;
  return blocked;
}

/// The sum of one node's contact forces and stiffness.
struct NodeContacts {
  Vec3 force;
  Symmetric3 own;
  Symmetric3 shared;  ///< The lumped stiffness of its contact springs.
  float blocked = 0;
  float friction = 0;  ///< The friction's magnitude against analytic colliders.
  bool is_touched = false;
  bool is_anchored = false;  ///< Whether it touches something that is not a simulated body.
};

WG_STEP void evaluate_collider_contacts(const World& world, int i, float inertia,
                                        NodeContacts& node_contacts) {
  const Contacts& contacts = world.contacts;
  const Node node = world.nodes[i];
  const Part& part = world.parts[node.part];
  const ContactPenalty penalty{part.depth, contact_stiffness * inertia * node.mass + part.material_stiffness};
  const auto collider_contact_at = [&](int k) -> ColliderContact& {
    return contacts.collider_contacts[std::ptrdiff_t{k} * world.body_nodes + i];
  };
  int count = contacts.collider_contact_counts[i];
  for (int c = 0; c < contacts.colliders.count; ++c) {
    const AnalyticCollider& collider = contacts.colliders[c];
    const double radius = hard_radius(collider.shape, world.reaches[i]);
    const Vec3d from = world.safe[i] - world.safe[collider.node];
    const Vec3d to = world.trial[i] - world.trial[collider.node];
    const double gap = separation_from(collider.shape, radius, from).gap;
    const double time = clamped(
        time_to_reach(collider.shape, from, to - from, radius, room_to_keep(gap, penalty.width)), 0.0, 1.0);
    const Vec3d normal = separation_from(collider.shape, radius, mix(from, to, time)).normal;
    const auto depth = static_cast<float>(penalty.width + radius - dot(normal, to));
    // A node that could not be moved out at the start gets the penalty, but no CCD.
    node_contacts.blocked = max(node_contacts.blocked, gap > 0 ? static_cast<float>(1 - time) : 0);

    int slot = 0;
    while (slot < count && collider_contact_at(slot).collider != c) {
      ++slot;
    }
    ColliderContact collider_contact{c,
                                     slot < count ? collider_contact_at(slot).contact : FrictionalContact{}};
    collider_contact.contact.normal_force = gap > 0 ? collider_contact.contact.normal_force : 0;
    if (slot < max_collider_contacts && depth > 0) {
      const Vec3d moved = to - (world.positions[i] - world.positions[collider.node]);
      collider_contact.linearization = collider_contact.contact.linearize(
          penalty, depth, normal.as<float>(), moved.as<float>(), collider.shape.friction);
      collider_contact_at(slot) = collider_contact;
      count = max(count, slot + 1);
      node_contacts.force += collider_contact.linearization.force;
      node_contacts.friction += collider_contact.linearization.friction();
      node_contacts.own = node_contacts.own + collider_contact.linearization.stiffness;
      node_contacts.is_touched = node_contacts.is_anchored = true;
    } else if (slot < count) {
      collider_contact_at(slot) = collider_contact_at(--count);
    }
  }
  contacts.collider_contact_counts[i] = static_cast<std::uint8_t>(count);
}

/// Sums a node's contact springs, and lists them for the linear solve.
WG_STEP void gather_springs(const World& world, int i, NodeContacts& node_contacts) {
  const Contacts& contacts = world.contacts;
  SpringEnd* const ends = contacts.spring_ends + contacts.pairs_of_nodes.starts[i];
  const Items<int> items = contacts.pairs_of_nodes[i];
  const auto spring_at = [&](int k) { return contacts.springs_of_pairs[items[k] / 4]; };
  int count = 0;
  for_each_that(
      items.count, [&](int k) { return spring_at(k) >= 0; },
      [&](int k) {
        const int index = spring_at(k);
        const Spring& spring = contacts.springs[index];
        const float weight = spring.weights[items[k] % 4];
        node_contacts.force += weight * spring.linearization.force;
        node_contacts.shared = node_contacts.shared + std::abs(weight) * spring.linearization.stiffness;
        node_contacts.is_touched = true;
        node_contacts.is_anchored =
            node_contacts.is_anchored || max(spring.nodes[0], spring.nodes[3]) >= world.body_nodes;
        if (weight != 0) {
          ends[count++] = {index, weight};
        }
      });
  contacts.spring_counts[i] = count;
}

}  // namespace warpglass::cloth
