#pragma once

// The narrow phase: evaluates each contact pair at the trial positions. If CCD finds its motion free, the
// penalty acts along its true normal. Otherwise it acts along the normal at the time of impact, and the pair
// reports that time.

#include "compute/cloth/collision/analytic_colliders.hpp"
#include "compute/cloth/collision/node_pairs.hpp"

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

/// Separate shells pile up, and the lowest carry all the rest. A stiffer penalty keeps those from sinking to
/// where far more of their pairs touch.
WG_STEP float stiffening(const Part& first, const Part& second) {
  constexpr float between_shells = 8;
  const bool are_shells = !(first.is_collider || second.is_collider || first.is_solid || second.is_solid);
  return are_shells && &first != &second ? between_shells : 1;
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

/// A pair's linear motion from the safe positions to the trial ones.
struct PairMotion {
  PairKind kind;
  double distance;
  PairPoints<double> start;
  PairPoints<double> end;

  WG_STEP PairMotion(const World& world, const Pair& pair) : kind(pair.kind), distance(pair.distance) {
    WG_UNROLL
    for (int k = 0; k < 4; ++k) {
      start[k] = world.safe[pair.nodes[k]];
      end[k] = world.trial[pair.nodes[k]];
    }
  }

  /// CCD. It first tries one plane with the given normal, which clears nearly every pair.
  WG_STEP CcdResult<double> sweep(Vec3d normal) const {
    constexpr int max_planes = 100;
    if (min(separation_along(kind, start, normal), separation_along(kind, end, normal)) >
        ccd_kept_fraction * distance) {
      return {1, {}};
    }
    const PairPoints<double> travel{end[0] - start[0], end[1] - start[1], end[2] - start[2],
                                    end[3] - start[3]};
    const ClosestPoints<double> first = closest_points(kind, start);
    const double apart = length(first.offset);
    const double room = room_to_keep(apart, distance);
    return conservative_advancement(kind, start, travel, first, room, min(2 * room, 0.5 * (room + apart)),
                                    max_planes);
  }
};

/// When a pair that already has a contact plane gets a new one. Newton's method can cycle while planes turn,
/// so it ends on fixed ones.
enum class Relinearize : std::uint8_t { always, if_blocked, never };

/// What a pair adds to a Residual.
struct PairResidual {
  float blocked = 0;     ///< The fraction of the motion from the safe positions that CCD blocks.
  float truncation = 0;  ///< Σ mass × displacement² of the relative motion that is blocked.
  float friction = 0;
  bool is_active = false;
};

WG_STEP float blocked_motion(const World& world, const Pair& pair, const PairMotion& motion,
                             const CcdResult<double>& reached) {
  float mass = 1e30F;
  for (const int node : pair.nodes) {
    mass = world.nodes[node].is_free() ? min(mass, world.nodes[node].mass) : mass;
  }
  const Vec3d blocked = (1 - reached.time) * (weighted(reached.nearest.weights, motion.end) -
                                              weighted(reached.nearest.weights, motion.start));
  return mass * static_cast<float>(dot(blocked, blocked));
}

/// Adds an active pair's spring for the linear solve, and returns its friction force's magnitude. It returns
/// -1 instead if none of its nodes is free.
WG_STEP float add_spring(const World& world, const Pair& pair, int index, const PairState& state,
                         const PairMotion& motion, float depth, float inertia) {
  Vec3d moved;
  float compliance = 0;
  WG_UNROLL
  for (int k = 0; k < 4; ++k) {
    const Node node = world.nodes[pair.nodes[k]];
    moved += state.plane.weights[k] * ((motion.end[k] - world.positions[pair.nodes[k]]) -
                                       (motion.end[0] - world.positions[pair.nodes[0]]));
    if (node.is_free()) {
      compliance += max(square(state.plane.weights[k]), 0.01F) /
                    (contact_stiffness * inertia * node.mass + world.parts[node.part].material_stiffness);
    }
  }
  if (compliance == 0) {
    return -1;
  }
  const Part& first = world.parts[world.nodes[pair.nodes[0]].part];
  const Part& second = world.parts[world.nodes[pair.nodes[3]].part];
  const ContactPenalty penalty{state.plane.width, stiffening(first, second) / compliance};
  const Spring spring{pair.nodes, state.plane.weights,
                      state.contact.linearize(penalty, depth, state.plane.normal, moved.as<float>(),
                                              pair_friction(first, second)),
                      index};
  const int slot = add_atomically(world.contacts.counters[1], 1);
  world.contacts.springs_of_pairs[index] = slot;
  world.contacts.springs[slot] = spring;
  enlist_pair(world, pair, index);
  return spring.linearization.friction();
}

WG_STEP PairResidual evaluate_pair(const World& world, const PairList& list, int index, float inertia,
                                   Relinearize relinearize) {
  // An old plane is never kept if it misjudges the gap by more than this fraction of the activation distance.
  constexpr double max_plane_error = 0.2;
  const Pair pair = list.pairs[index];
  const PairMotion motion(world, pair);
  PairState state = pair.has_state ? list.states[index] : PairState{};
  bool is_new = !pair.has_state || relinearize == Relinearize::always;
  ClosestPoints<double> nearest = closest_points(pair.kind, motion.end);
  Vec3d normal = normalized(nearest.offset);

  PairResidual result;
  if (const CcdResult<double> reached = motion.sweep(normal); reached.time < 1) {
    result = {static_cast<float>(1 - reached.time), blocked_motion(world, pair, motion, reached)};
    is_new = is_new || relinearize == Relinearize::if_blocked;
    nearest = reached.nearest;
    normal = normalized(nearest.offset);
  } else if (!pair.has_state && dot(nearest.offset, nearest.offset) >= square(motion.distance)) {
    return result;
  }
  if (!is_new) {
    is_new = std::abs(state.plane.gap(motion.end) - dot(normal, weighted(nearest.weights, motion.end))) >
             max_plane_error * motion.distance;
  }
  if (is_new) {
    state.plane = {{static_cast<float>(nearest.weights[0]), static_cast<float>(nearest.weights[1]),
                    static_cast<float>(nearest.weights[2]), static_cast<float>(nearest.weights[3])},
                   normal.as<float>(),
                   static_cast<float>(motion.distance * active_fraction(pair.kind, motion.end, normal))};
  }
  const auto depth = static_cast<float>(state.plane.width - state.plane.gap(motion.end));
  result.friction = depth > 0 ? add_spring(world, pair, index, state, motion, depth, inertia) : -1;
  result.is_active = result.friction >= 0;
  if (!result.is_active) {
    result.friction = 0;
    state.contact = {};
  }
  // A contact that opens keeps its plane for the rest of the substep.
  const bool has_state = result.is_active || (pair.has_state && relinearize != Relinearize::always);
  if (has_state && (is_new || !result.is_active)) {
    list.states[index] = state;
  }
  if (has_state != pair.has_state) {
    list.pairs[index].has_state = has_state;
  }
  return result;
}

/// The sum of one node's contact forces and stiffness.
struct NodeContacts {
  Vec3 force;
  Symmetric3 own;
  Symmetric3 shared;  ///< The lumped stiffness of its contact springs.
  float blocked = 0;
  float truncation = 0;
  float friction = 0;  ///< The friction's magnitude against analytic colliders.
  bool is_touched = false;
  bool is_anchored = false;  ///< Whether it touches something that is not a simulated body.
};

/// A node's motion from its safe position to its trial one, relative to an analytic collider.
struct NodeSweep {
  double radius;
  Vec3d from;
  Vec3d to;
  double gap;   ///< At the start.
  double time;  ///< That of impact, or 1.
};

WG_STEP NodeSweep sweep_node(const World& world, int i, const AnalyticCollider& collider) {
  const double radius = hard_radius(collider.shape, world.reaches[i]);
  const Vec3d from = world.safe[i] - world.safe[collider.node];
  const Vec3d to = world.trial[i] - world.trial[collider.node];
  const double gap = separation_from(collider.shape, radius, from).gap;
  const double room = room_to_keep(gap, world.parts[world.nodes[i].part].depth);
  return {radius, from, to, gap,
          clamped(time_to_reach(collider.shape, from, to - from, radius, room), 0.0, 1.0)};
}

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
    const auto [radius, from, to, gap, time] = sweep_node(world, i, collider);
    const Vec3d normal = separation_from(collider.shape, radius, mix(from, to, time)).normal;
    const auto depth = static_cast<float>(penalty.width + radius - dot(normal, to));
    // A node that could not be moved out at the start gets the penalty, but no CCD.
    if (gap > 0 && time < 1) {
      node_contacts.blocked = max(node_contacts.blocked, static_cast<float>(1 - time));
      node_contacts.truncation +=
          node.mass * static_cast<float>(square(1 - time) * dot(to - from, to - from));
    }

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

/// Sums a node's contact springs.
template <int lanes>
WG_STEP void gather_springs(const World& world, Items<SpringEnd> ends, NodeContacts& node_contacts) {
  constexpr int batch = lanes == 1 ? 1 : 4;
  node_contacts.is_touched = ends.count > 0;
  for (int first = 0; first < ends.count; first += batch) {
    WG_UNROLL
    for (int k = 0; k < batch; ++k) {
      const SpringEnd end = ends[min(first + k, ends.count - 1)];
      const Spring& spring = world.contacts.springs[end.spring];
      const float weight = first + k < ends.count ? end.weight : 0;
      node_contacts.force += weight * spring.linearization.force;
      node_contacts.shared = node_contacts.shared + std::abs(weight) * spring.linearization.stiffness;
    }
  }
}

}  // namespace warpglass::cloth
