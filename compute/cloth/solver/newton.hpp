#pragma once

// One iteration of Newton's method on the trial positions x, with a projected Hessian and backtracking:
//   (inertia · M + H) Δx = f(x) − inertia · M (x − predicted).

#include "compute/cloth/collision/bvh.hpp"
#include "compute/cloth/collision/narrow_phase.hpp"
#include "compute/cloth/solver/conjugate_gradients.hpp"
#include "compute/cloth/solver/integrators.hpp"

namespace warpglass::cloth {

WG_STEP PairList current_pairs(const Contacts& contacts, const SolverState& state) {
  return state.list == 0 ? contacts.lists[0] : contacts.lists[1];
}

WG_STEP bool has_left_margin(const World& world, int i) {
  const Vec3d drift = world.trial[i] - world.contacts.searched[i];
  return world.contacts.searches &&
         !(dot(drift, drift) <=
           square(0.9 * listing_margin * world.parts[world.nodes[i].part].self_contact_offset));
}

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
  /// Whether a node has moved so far since the broad phase that unlisted pairs could collide.
  bool left_margin = false;
};

/// Computes a node's residual, and its terms of a Residual's sums and flags.
WG_STEP Reduction<3, 3> node_residual(const World& world, const SolverState& state, const Scheme& scheme,
                                      int i) {
  const SolverSettings& settings = world.settings;
  const Equations& equations = world.equations;
  const Node node = world.nodes[i];
  const float left_margin = has_left_margin(world, i) ? 1 : 0;
  if (i >= world.body_nodes) {
    return {{}, {0, left_margin, 0}};
  }
  equations.coarse.node_levers[i].free = node.is_free() ? 1 : 0;
  if (!node.is_free()) {
    world.last_supported[node.part] = stamp_of(state.substeps);
    equations.right_side[i] = {};
    equations.own[i] = equations.jacobi[i] = {};
    world.contacts.collider_contact_counts[i] = 0;
    world.contacts.spring_counts[i] = 0;
    return {{}, {0, left_margin, 1}};
  }

  const auto inertia = static_cast<float>(scheme.inertia());
  NodeContacts node_contacts{.own = Symmetric3::identity(inertia * node.mass)};
  evaluate_collider_contacts(world, i, inertia, node_contacts);
  if (state.pairs > 0) {
    gather_springs(world, i, node_contacts);
  }
  if (i == settings.mouse_spring.node) {
    add_mouse_spring(settings.mouse_spring, world.trial[i], node_contacts);
  }
  if (node_contacts.is_touched || settings.air.is_felt()) {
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
           node_contacts.friction},
          {node_contacts.blocked, left_margin,
           node_contacts.is_anchored || settings.air.is_felt() ? 1.0F : 0.0F}};
}

template <class Team>
WG_STEP Residual evaluate_residual(Team& team, const World& world, SolverState& state) {
  const Contacts& contacts = world.contacts;
  const Scheme scheme = scheme_of(world.settings, state);
  Reduction<2, 1> pressed;
  if (state.pairs > 0) {
    Pair* const pairs = current_pairs(contacts, state).pairs;
    pressed = team.reduce(state.pairs, [&](int i) {
      const float blocked = evaluate_pair(world, pairs[i], i, static_cast<float>(scheme.inertia()));
      const int spring = contacts.springs_of_pairs[i];
      return spring < 0 ? Reduction<2, 1>{{}, {blocked}}
                        : Reduction<2, 1>{{1, contacts.springs[spring].linearization.friction()}, {blocked}};
    });
    team.finish(Activity::contacts);
  }
  const Reduction<3, 3> total = team.reduce(world.all_nodes, [&](int i) {
    if (i == 0) {
      contacts.counters[1] = 0;
    }
    return node_residual(world, state, scheme, i);
  });
  state.springs = static_cast<int>(pressed.sums[0]);
  state.is_anchored = total.peaks[2] > 0;
  return {total.sums[0], total.sums[1], total.sums[2] + pressed.sums[1],
          max(total.peaks[0], pressed.peaks[0]), total.peaks[1] > 0};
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
    FrictionalContact& contact = current_pairs(contacts, state).pairs[spring.pair].contact;
    contact.follow(spring.linearization, change, share);
    friction.sums[0] += length(contact.friction_force);
  }
  if (i < elements.triangles.count && world.settings.is_implicit()) {
    const auto [a, b, c] = elements.triangles[i].corners;
    elements.membrane_states[i] = membrane_of(elements, i, world.trial)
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
  float distortion = 0;
  const SparseRow<lanes> row(equations, i);
  for (int k = 0; k < row.blocks() && world.settings.is_implicit(); ++k) {
    const int other = row.column(k);
    const Vec3 change = solution[other] - solution[i];
    const Vec3 edge = (world.rest[other] - world.rest[i]).as<float>();
    distortion = max(distortion, other == i ? 0 : dot(change, change) / dot(edge, edge));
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
      world.body_nodes, [&](int i) { return measure_newton_step<Team::lanes>(world, inertia, i); });
  const float share = min(state.step_share, max_distortion / left.peaks[0]);
  const int items = max(max(world.body_nodes, state.springs), world.elements.triangles.count);
  state.friction =
      team.reduce(items, [&](int i) { return update_contact_forces(world, state, share, i); }).sums[0];

  // For an isolated system, a uniform shift restores the momentum that the inexact solve lost.
  const Vec3d shift = state.is_anchored
                          ? Vec3d{}
                          : Vec3d{left.sums[0], left.sums[1], left.sums[2]} / (inertia * world.total_mass);
  team.each(world.body_nodes, [&](int i) {
    world.equations.solution[i] += shift.as<float>();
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
  team.each(world.body_nodes,
            [&](int i) { world.trial[i] -= undone * world.equations.solution[i].as<double>(); });
  return true;
}

}  // namespace warpglass::cloth
