#pragma once

// One iteration of Newton's method on the trial positions x, with a projected Hessian and backtracking:
//   (inertia · M + H) Δx = f(x) − inertia · M (x − predicted).

#include "compute/cloth/collision/bvh.hpp"
#include "compute/cloth/collision/narrow_phase.hpp"
#include "compute/cloth/solver/conjugate_gradients.hpp"
#include "compute/cloth/solver/integrators.hpp"

namespace warpglass::cloth {

WG_STEP void add_mouse_spring(const MouseSpring& mouse_spring, Vec3d place, NodeContacts& node_contacts) {
  const Vec3 way = (mouse_spring.target - place).as<float>();
  const float stiffness = min(mouse_spring.stiffness, mouse_spring.max_force / length(way));
  node_contacts.force += stiffness * way;
  node_contacts.own = node_contacts.own + Symmetric3::identity(stiffness);
  node_contacts.is_touched = node_contacts.is_anchored = true;
}

struct Residual {
  double motion = 0;                  ///< Twice the kinetic energy.
  double directional_derivative = 0;  ///< The residual's dot product with the last Newton step.
  double friction = 0;                ///< The sum of the friction forces' magnitudes.
  float blocked = 0;                  ///< The fraction of the motion from the safe positions that CCD blocks.
  double truncation = 0;              ///< Σ mass × displacement² of the relative motions that it blocks.
  /// Whether a node has moved so far since the broad phase that unlisted pairs could collide.
  bool left_margin = false;
};

/// Computes a node's residual, and its terms of a Residual's sums and flags.
template <int lanes>
WG_STEP Reduction<4, 3> node_residual(const World& world, const SolverState& state, const Scheme& scheme,
                                      int i) {
  const SolverSettings& settings = world.settings;
  const Equations& equations = world.equations;
  const Items<SpringEnd> ends = take_enlisted_pairs<lanes>(world, i, [&](int pair, int corner) {
    const int spring = world.contacts.springs_of_pairs[pair];
    return SpringEnd{spring, world.contacts.springs[spring].weights[corner]};
  });
  if (i >= world.all_nodes) {
    return {};
  }
  const Node node = world.nodes[i];
  const float left_margin = has_left_margin(world, state, i) ? 1 : 0;
  if (i >= world.solved_nodes) {
    return {{}, {0, left_margin, 0}};
  }
  const bool is_of_body = i < world.body_nodes;
  if (is_of_body) {
    equations.coarse.node_levers[i].free = node.is_free() ? 1 : 0;
  }
  if (!node.is_free()) {
    world.last_supported[node.part] = stamp_of(state.substeps);
    equations.right_side[i] = {};
    equations.own[i] = equations.jacobi[i] = {};
    world.contacts.collider_contact_counts[i] = 0;
    world.contacts.spring_counts[i] = 0;
    return {{}, {0, left_margin, is_of_body ? 1.0F : 0.0F}};
  }

  const auto inertia = static_cast<float>(scheme.inertia());
  NodeContacts node_contacts{.own = Symmetric3::identity(inertia * node.mass)};
  gather_springs<lanes>(world, ends, node_contacts);
  world.contacts.spring_counts[i] = ends.count;
  if (!is_of_body) {
    equations.right_side[i] =
        inertia * node.mass * (world.predicted[i] - world.trial[i]).as<float>() + node_contacts.force;
    equations.own[i] = node_contacts.own;
    equations.jacobi[i] = jacobi_block(node_contacts.own + node_contacts.shared);
    return {{0, dot(equations.right_side[i], equations.solution[i]), 0}, {0, left_margin, 1}};
  }
  evaluate_collider_contacts(world, i, inertia, node_contacts);
  if (i == settings.mouse_spring.node) {
    add_mouse_spring(settings.mouse_spring, world.trial[i], node_contacts);
  }
  if (node_contacts.is_touched || settings.air.is_felt() || world.is_on_seam[i] != 0) {
    world.last_supported[node.part] = stamp_of(state.substeps);
  }

  const Vec3d velocity =
      (world.trial[i] - base_position(world, uses_history(settings, state), i)) / scheme.drift;
  Vec3d force =
      scheme.inertia() * node.mass * (world.predicted[i] - world.trial[i]) + node_contacts.force.as<double>();
  Symmetric3 elastic;
  if (settings.is_implicit()) {
    force += gathered_force(world, i);
    elastic = equations.diagonal[i];
    const float drag = node.area * settings.air.resistance(velocity.as<float>());
    node_contacts.own = node_contacts.own + Symmetric3::identity(drag / static_cast<float>(scheme.drift));
  }
  equations.right_side[i] = force.as<float>();
  equations.own[i] = node_contacts.own;
  equations.anchors[i] = node_contacts.own + node_contacts.shared;
  equations.jacobi[i] = jacobi_block(node_contacts.own + node_contacts.shared + elastic);

  return {{node.mass * dot(velocity, velocity), dot(force, equations.solution[i].as<double>()),
           node_contacts.friction, node_contacts.truncation},
          {node_contacts.blocked, left_margin,
           node_contacts.is_anchored || settings.air.is_felt() ? 1.0F : 0.0F}};
}

/// Planes are kept only once Newton's method is slow and close, or very slow. Those of a wild iterate would
/// contradict each other. A blocked pair still gets a new one now and then.
WG_STEP Relinearize relinearization_for(const SolverState& state) {
  constexpr double close_residual_ratio = 10;
  const bool is_close = state.residual < square(close_residual_ratio) * state.target;
  if (state.iteration < (is_close ? 8 : 24)) {
    return Relinearize::always;
  }
  return state.iteration % 4 == 0 ? Relinearize::if_blocked : Relinearize::never;
}

template <class Team>
WG_STEP Residual evaluate_residual(Team& team, const World& world, SolverState& state) {
  const Contacts& contacts = world.contacts;
  const Scheme scheme = scheme_of(world.settings, state);
  Reduction<3, 2> pressed;
  if (state.pairs > 0) {
    const PairList list = current_pairs(contacts, state);
    const Relinearize relinearize = relinearization_for(state);
    pressed = team.reduce(state.pairs, [&](int i) {
      const PairResidual pair =
          evaluate_pair(world, list, i, static_cast<float>(scheme.inertia()), relinearize);
      const bool is_anchored =
          pair.is_active && max(list.pairs[i].nodes[0], list.pairs[i].nodes[3]) >= world.body_nodes;
      return Reduction<3, 2>{{pair.is_active ? 1.0 : 0.0, pair.friction, pair.truncation},
                             {pair.blocked, is_anchored ? 1.0F : 0.0F}};
    });
    team.finish(Activity::contacts);
  }
  const Reduction<4, 3> total = team.reduce_in_warps(world.all_nodes, [&](int i) {
    if (i == 0) {
      contacts.counters[1] = 0;
    }
    return node_residual<Team::lanes>(world, state, scheme, i);
  });
  state.springs = static_cast<int>(pressed.sums[0]);
  state.is_anchored = max(total.peaks[2], pressed.peaks[1]) > 0;
  return {total.sums[0],
          total.sums[1],
          total.sums[2] + pressed.sums[1],
          max(total.peaks[0], pressed.peaks[0]),
          total.sums[3] + pressed.sums[2],
          total.peaks[1] > 0};
}

/// Moves the contact and strain-limit forces a fraction of the way to those that the linear solve predicts.
/// Returns the sum of the friction forces' magnitudes.
WG_STEP Reduction<1> update_contact_forces(const World& world, const SolverState& state, float share, int i) {
  const Elements& elements = world.elements;
  const Contacts& contacts = world.contacts;
  const Vec3* solution = world.equations.solution;
  Reduction<1> friction;
  if (i < state.springs) {
    const Spring& spring = contacts.springs[i];
    const Vec3 change = spring_change(spring, [&](int node) { return solution[node]; });
    FrictionalContact& contact = current_pairs(contacts, state).states[spring.pair].contact;
    contact.follow(spring.linearization, change, share);
    friction.sums[0] += length(contact.friction_force);
  }
  if (i < elements.triangles.count && world.settings.is_implicit()) {
    const auto [a, b, c] = elements.triangles[i].corners;
    elements.membrane_states[i] = membrane_of(elements, i, world.trial, elements.previous_strains != nullptr)
                                      .predict_state(elements.membrane_states[i], solution[b] - solution[a],
                                                     solution[c] - solution[a], share);
  }
  for (int k = 0; i < world.body_nodes && k < contacts.collider_contact_counts[i]; ++k) {
    ColliderContact& collider_contact = contacts.collider_contacts[std::ptrdiff_t{k} * world.body_nodes + i];
    collider_contact.contact.follow(collider_contact.linearization, solution[i], share);
    friction.sums[0] += length(collider_contact.contact.friction_force);
  }
  return friction;
}

/// A node's terms of the net force that the Newton step leaves, of the directional derivative along it, and
/// of its largest relative change to an edge.
template <int lanes>
WG_STEP Reduction<4, 1> measure_newton_step(const World& world, double inertia, int i) {
  const Equations& equations = world.equations;
  const Vec3* solution = equations.solution;
  if (i >= world.body_nodes) {
    return {{0, 0, 0, dot(equations.right_side[i], solution[i])}};
  }
  float distortion = 0;
  const SparseRow<lanes> row(equations, i);
  for (int k = 0; k < row.blocks() && world.settings.is_implicit(); ++k) {
    const int other = row.column(k);
    const Vec3 change = solution[other] - solution[i];
    const Vec3 edge = (world.rest[other] - world.rest[i]).as<float>();
    // The far corners of a sharp fold are close together, but are no edge.
    distortion = max(distortion, dot(change, change) / max(dot(edge, edge), 0.1F * world.nodes[i].area));
  }
  const Vec3d left =
      equations.right_side[i].as<double>() - inertia * world.nodes[i].mass * solution[i].as<double>();
  return {{left.x, left.y, left.z, dot(equations.right_side[i], solution[i])}, {std::sqrt(distortion)}};
}

template <class Team>
WG_STEP void take_newton_step(Team& team, const World& world, SolverState& state) {
  // The trust region: the linearization is poor beyond this relative change of an edge.
  constexpr float max_distortion = 0.5F;
  const double inertia = scheme_of(world.settings, state).inertia();
  const Reduction<4, 1> left = team.reduce(
      world.solved_nodes, [&](int i) { return measure_newton_step<Team::lanes>(world, inertia, i); });
  const float share = min(state.step_share, max_distortion / left.peaks[0]);
  const int items = max(max(world.body_nodes, state.springs), world.elements.triangles.count);
  state.friction =
      team.reduce(items, [&](int i) { return update_contact_forces(world, state, share, i); }).sums[0];

  // For an isolated system, a uniform shift restores the momentum that the inexact solve lost.
  const Vec3d shift = state.is_anchored
                          ? Vec3d{}
                          : Vec3d{left.sums[0], left.sums[1], left.sums[2]} / (inertia * world.total_mass);
  team.each(world.solved_nodes, [&](int i) {
    world.equations.solution[i] += i < world.body_nodes ? shift.as<float>() : Vec3{};
    world.trial[i] += share * world.equations.solution[i].as<double>();
  });
  state.directional_derivative = left.sums[3];
  state.share_taken = share;
}

/// The line search. Returns whether the last Newton step overshot so far that it was cut back. Stretch is
/// quadratic in the step, so the directional derivative is modelled as cubic. The next solve corrects a small
/// overshoot more cheaply.
template <class Team>
WG_STEP bool backtrack(Team& team, const World& world, SolverState& state, double derivative_now) {
  constexpr double max_overshoot = 2;
  const double overshoot =
      state.directional_derivative > 0 ? -derivative_now / state.directional_derivative : 0;
  state.directional_derivative = 0;
  if (!(overshoot > max_overshoot)) {
    return false;
  }
  const double undone = state.share_taken * (1 - 1 / (0.5 + std::cbrt(overshoot)));
  team.each(world.solved_nodes,
            [&](int i) { world.trial[i] -= undone * world.equations.solution[i].as<double>(); });
  return true;
}

}  // namespace warpglass::cloth
