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

WG_STEP int stamp_of(std::int64_t substep) {
  return static_cast<int>(substep % (1 << 30)) + 2;
}

WG_STEP void predict_node(const World& world, const SolverState& state, int i) {
  const SolverSettings& settings = world.settings;
  const Node node = world.nodes[i];
  if (!node.is_free()) {
    const double time =
        (static_cast<double>(state.substeps) + (state.piece + 1.0) / state.pieces) * settings.substep;
    world.trial[i] = world.predicted[i] =
        node.motion < 0 ? world.positions[i]
                        : world.motions[node.motion].carry(world.keyframes, world.start[i], time);
    return;
  }
  const Scheme scheme = scheme_of(settings, state);
  const bool with_history = uses_history(settings, state);
  const Vec3d velocity = world.velocities[i];
  Vec3d acceleration =
      settings.forces.gravity.as<double>() - (settings.forces.damping - scheme.damping) * velocity;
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
  const bool is_free = world.nodes[i].is_free();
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
  if (settings.integrator == Integrator::verlet && state.substeps > 0 && node.is_free()) {
    const double h = settings.substep;
    const Vec3d from_contacts = (world.positions[i] - world.predicted[i]) / square(h);
    velocity = (velocity + 0.5 * h * (gravity + gathered_force(world, i) / node.mass + from_contacts)) /
               (1 + 0.5 * h * settings.forces.damping);
  }
  world.shown_velocities[i] = velocity.as<float>();
  return {{node.mass * dot(velocity, velocity), -node.mass * dot(gravity, world.positions[i])},
          {static_cast<float>(length(velocity))}};
}

}  // namespace warpglass::cloth
