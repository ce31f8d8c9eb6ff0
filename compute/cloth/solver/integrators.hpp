#pragma once

// The prediction that starts a substep, and the update that ends it. All four time integrators solve
//   inertia · m (x − predicted) = the implicit forces at x.
// For an explicit integrator, those are the contact forces alone.

#include "compute/cloth/solver/elements.hpp"

namespace warpglass::cloth {

/// Whether the integrator uses the previous substep. BDF2 starts with implicit Euler, and Verlet with half a
/// kick.
WG_STEP bool uses_history(const SolverSettings& settings, const SolverState& state) {
  return settings.integrator == Integrator::bdf2 && state.has_history;
}

WG_STEP Scheme scheme_of(const SolverSettings& settings, const SolverState& state) {
  const double h = settings.substep / state.pieces;
  if (settings.integrator == Integrator::verlet) {
    return {h, state.substeps == 0 ? 0.5 * h : h, 0.5 * settings.forces.damping};
  }
  const double drift = uses_history(settings, state) ? 2 * h / 3 : h;
  return {drift, drift, settings.forces.damping};
}

/// The position from which a node's new velocity is measured.
WG_STEP Vec3d base_position(const World& world, bool with_history, int i) {
  return with_history ? world.positions[i] + (world.positions[i] - world.earlier_positions[i]) / 3
                      : world.positions[i];
}

/// The time at the start of the current substep or piece or, with `pieces_on` = 1, at its end.
WG_STEP double time_of(const SolverSettings& settings, const SolverState& state, int pieces_on) {
  return (static_cast<double>(state.substeps) + 1.0 * (state.piece + pieces_on) / state.pieces) *
         settings.substep;
}

/// Where its animation puts a deforming collider's node.
WG_STEP Vec3d animated_place(const World& world, int node, double time) {
  const Deformation& deformation = world.deformations[world.parts[world.nodes[node].part].deformation];
  const Vec3d place = world.start[node] + deformation.displacement(node, time);
  return deformation.motion < 0 ? place
                                : world.motions[deformation.motion].carry(world.keyframes, place, time);
}

/// A deforming collider's node follows its animation exactly, unless it pinches a body. Then it is a light
/// particle that is drawn toward the animation, and so yields as flesh does. Afterwards its dent fills in at
/// a limited speed.
WG_STEP void predict_animated_node(const World& world, const SolverState& state, int i) {
  constexpr double recovery_speed = 0.25;
  constexpr int substeps_of_yielding = 4;
  const double h = world.settings.substep / state.pieces;
  const Vec3d dent = world.positions[i] - animated_place(world, i, time_of(world.settings, state, 0));
  const int pinched = world.contacts.last_pinched[i];
  const bool yields = pinched != 0 && stamp_of(state.substeps) - pinched < substeps_of_yielding;
  world.predicted[i] = animated_place(world, i, time_of(world.settings, state, 1)) +
                       max(length(dent) - recovery_speed * h, 0.0) * normalized(dent);
  world.trial[i] =
      yields && world.nodes[i].is_free() ? world.positions[i] + h * world.velocities[i] : world.predicted[i];
  world.nodes[i].motion = yields ? moves_freely : follows_animation;
}

WG_STEP Vec3d pinned_place(const World& world, int i, double time) {
  const int motion = world.nodes[i].motion;
  if (motion == follows_animation) {
    const Attachment& attachment = world.attachments[i];
    const auto corner = [&](int k) { return animated_place(world, attachment.corners[k], time); };
    return attachment.place(corner(0), corner(1), corner(2));
  }
  return motion < 0 ? world.positions[i] : world.motions[motion].carry(world.keyframes, world.start[i], time);
}

WG_STEP void predict_node(const World& world, const SolverState& state, int i) {
  const SolverSettings& settings = world.settings;
  const Node node = world.nodes[i];
  const double time = time_of(settings, state, 1);
  if (i >= world.body_nodes && world.parts[node.part].deformation >= 0) {
    predict_animated_node(world, state, i);
    return;
  }
  if (!node.is_free()) {
    world.trial[i] = world.predicted[i] = pinned_place(world, i, time);
    return;
  }
  const Scheme scheme = scheme_of(settings, state);
  const bool with_history = uses_history(settings, state);
  const Vec3d velocity = world.velocities[i];
  const Vec3 gravity = world.sewing.suspends_gravity(time) ? Vec3{} : settings.forces.gravity;
  Vec3d acceleration = gravity.as<double>() - (settings.forces.damping - scheme.damping) * velocity;
  if (world.external_forces != nullptr) {
    acceleration = world.external_forces[i].as<double>() / node.mass + scheme.damping * velocity;
  }
  if (!settings.is_implicit()) {
    acceleration += gathered_force(world, i) / node.mass;
  }
  const Vec3d before = with_history ? velocity + (velocity - world.earlier_velocities[i]) / 3 : velocity;
  const Vec3d base = base_position(world, with_history, i);
  world.predicted[i] =
      base + scheme.drift / (1 + scheme.kick * scheme.damping) * (before + scheme.kick * acceleration);

  // The initial guess: free fall, which is exact for an unsupported body, or else constant velocity.
  const bool falls =
      !settings.is_implicit() || (world.last_supported[node.part] != stamp_of(state.substeps - 1) &&
                                  world.last_supported[node.part] != stamp_of(state.substeps));
  world.trial[i] = falls ? world.predicted[i] : base + scheme.drift * before;
}

/// Ends a node's substep. If CCD stopped it short of its trial position, it still takes that position's
/// velocity.
WG_STEP void commit_node(const World& world, const SolverState& state, int i) {
  const SolverSettings& settings = world.settings;
  const bool is_free = i < world.body_nodes && world.nodes[i].is_free();
  const Vec3d velocity = is_free ? (world.trial[i] - base_position(world, uses_history(settings, state), i)) /
                                       scheme_of(settings, state).drift
                                 : (world.safe[i] - world.positions[i]) / (settings.substep / state.pieces);
  if (settings.integrator == Integrator::bdf2) {
    world.earlier_positions[i] = world.positions[i] + (world.safe[i] - world.trial[i]);
    world.earlier_velocities[i] = world.velocities[i];
  }
  world.velocities[i] = velocity;
  world.positions[i] = world.trial[i] = world.safe[i];
}

/// A node's kinetic energy times two, its gravitational energy, and its speed.
WG_STEP Reduction<2, 1> observe_node(const World& world, const SolverState& state, int i) {
  const SolverSettings& settings = world.settings;
  const Node node = world.nodes[i];
  const Vec3d gravity = settings.forces.gravity.as<double>();
  Vec3d velocity = world.velocities[i];
  if (i >= world.body_nodes) {
    world.shown_velocities[i] = velocity.as<float>();
    return {};
  }
  if (settings.integrator == Integrator::verlet && state.substeps > 0 && node.is_free()) {
    const double h = settings.substep;
    const Vec3d from_contacts = (world.positions[i] - world.predicted[i]) / square(h);
    const Vec3d acting = world.sewing.suspends_gravity(time_of(settings, state, 0)) ? Vec3d{} : gravity;
    velocity = (velocity + 0.5 * h * (acting + gathered_force(world, i) / node.mass + from_contacts)) /
               (1 + 0.5 * h * settings.forces.damping);
  }
  world.shown_velocities[i] = velocity.as<float>();
  return {{node.mass * dot(velocity, velocity), -node.mass * dot(gravity, world.positions[i])},
          {static_cast<float>(length(velocity))}};
}

}  // namespace warpglass::cloth
