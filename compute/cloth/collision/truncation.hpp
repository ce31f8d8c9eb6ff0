#pragma once

// Local truncation: the failsafe for the few pairs that CCD still blocks once Newton's method has converged.
// Each such pair's nodes give up part of their motion relative to one another, as in an impact zone (Provot,
// 1997). So a step is bounded only where it must be, and a blocked pair on a moving body goes along with that
// body.

#include "compute/cloth/collision/bvh.hpp"
#include "compute/cloth/collision/narrow_phase.hpp"

namespace warpglass::cloth {

/// The fraction of a blocked relative motion to give up. It is more than CCD asks, so that few passes are
/// needed.
WG_STEP float fraction_to_remove(double time_of_impact) {
  return static_cast<float>(1 - 0.7 * time_of_impact);
}

/// Runs CCD on a pair. If it is blocked, enlists it, and stores its nodes' common displacement and
/// `fraction_to_remove` in place of a spring's product.
WG_STEP bool plan_truncation(const World& world, const Pair& pair, int index) {
  constexpr double kinematic_mass = 1e6;
  const PairMotion motion(world, pair);
  const CcdResult<double> reached = motion.sweep(normalized(closest_points(pair.kind, motion.end).offset));
  if (reached.time == 1) {
    return false;
  }
  Vec3d sum;
  double total = 0;
  WG_UNROLL
  for (int k = 0; k < 4; ++k) {
    const Node node = world.nodes[pair.nodes[k]];
    const double weight =
        (std::abs(reached.nearest.weights[k]) + 1e-3) * (node.is_free() ? node.mass : kinematic_mass);
    sum += weight * (motion.end[k] - motion.start[k]);
    total += weight;
  }
  world.contacts.spring_products[index] = {(sum / total).as<float>(), fraction_to_remove(reached.time)};
  enlist_pair(world, pair, index);
  return true;
}

/// Moves a node toward the common displacements of its blocked pairs. Returns whether it moved.
WG_STEP bool truncate_node(const World& world, int i, Items<SpringEnd> pairs) {
  const Contacts& contacts = world.contacts;
  const Vec3d own = world.trial[i] - world.safe[i];
  Vec3d change;
  double total = 0;
  double largest = 0;
  const auto add = [&](Vec3d common, double fraction) {
    change += fraction * (common - own);
    total += fraction;
    largest = max(largest, fraction);
  };
  for (const SpringEnd end : pairs) {
    const PaddedVec3 plan = contacts.spring_products[end.spring];
    add(plan.value.as<double>(), plan.padding);
  }
  for (int c = 0; i < world.body_nodes && c < contacts.colliders.count; ++c) {
    if (const NodeSweep sweep = sweep_node(world, i, contacts.colliders[c]);
        sweep.gap > 0 && sweep.time < 1) {
      add(own - (sweep.to - sweep.from), fraction_to_remove(sweep.time));
    }
  }
  if (total > 0) {
    world.trial[i] += largest / total * change;
  }
  return total > 0;
}

struct TruncationPass {
  bool is_free = false;  ///< Whether it found nothing blocked.
  bool left_margin = false;
};

template <class Team>
WG_STEP TruncationPass truncate_locally(Team& team, const World& world, const SolverState& state) {
  // After so many passes a deforming collider gives way too.
  constexpr int rigid_passes = 8;
  const Contacts& contacts = world.contacts;
  const Pair* const pairs = current_pairs(contacts, state).pairs;
  const Reduction<0, 1> blocked = team.reduce(state.pairs, [&](int i) {
    return Reduction<0, 1>{{}, {plan_truncation(world, pairs[i], i) ? 1.0F : 0.0F}};
  });
  const Reduction<0, 2> moved = team.reduce_in_warps(world.solved_nodes, [&](int i) {
    const Items<SpringEnd> blocked_pairs =
        take_enlisted_pairs<Team::lanes>(world, i, [](int pair, int /*corner*/) { return SpringEnd{pair}; });
    if (i >= world.solved_nodes) {
      return Reduction<0, 2>{};
    }
    const Node node = world.nodes[i];
    const bool gives_way = node.is_free() || (i >= world.body_nodes && node.motion == follows_animation &&
                                              state.truncation_passes >= rigid_passes);
    const bool has_moved = gives_way && truncate_node(world, i, blocked_pairs);
    return Reduction<0, 2>{{}, {has_moved ? 1.0F : 0.0F, has_left_margin(world, state, i) ? 1.0F : 0.0F}};
  });
  return {blocked.peaks[0] == 0 && moved.peaks[0] == 0, moved.peaks[1] > 0};
}

}  // namespace warpglass::cloth
