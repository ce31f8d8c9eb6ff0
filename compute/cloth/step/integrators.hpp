#pragma once

// The two ends of a substep. All four integrators solve
//   inertia · m (x − coasting) = the implicit forces at x,
// which for an explicit one are its contacts alone.

#include "compute/cloth/step/elements.hpp"

namespace warpglass::cloth {

/// BDF2 starts with implicit Euler, and Verlet with half a kick.
WG_STEP bool looks_back(const Settings& settings, const Course& course) {
  return settings.integrator == Integrator::bdf2 && course.has_history;
}

WG_STEP Scheme scheme_of(const Settings& settings, const Course& course) {
  const double h = settings.substep / course.pieces;
  if (settings.integrator == Integrator::verlet) {
    return {h, course.substeps == 0 ? 0.5 * h : h, 0.5 * settings.forces.damping};
  }
  const double drift = looks_back(settings, course) ? 2 * h / 3 : h;
  return {drift, drift, settings.forces.damping};
}

/// What a velocity is measured from.
WG_STEP Vec3d base_position(const World& world, bool looking_back, int i) {
  return looking_back ? world.positions[i] + (world.positions[i] - world.earlier_positions[i]) / 3
                      : world.positions[i];
}

WG_STEP int stamp_of(std::int64_t substep) {
  return static_cast<int>(substep % (1 << 30)) + 2;
}

WG_STEP void predict_node(const World& world, const Course& course, int i) {
  const Settings& settings = world.settings;
  const Node node = world.nodes[i];
  if (!node.is_free()) {
    const double time =
        (static_cast<double>(course.substeps) + (course.piece + 1.0) / course.pieces) * settings.substep;
    world.trial[i] = world.coasting[i] =
        node.motion < 0 ? world.positions[i]
                        : world.motions[node.motion].carry(world.keyframes, world.start[i], time);
    return;
  }
  const Scheme scheme = scheme_of(settings, course);
  const bool looking_back = looks_back(settings, course);
  const Vec3d velocity = world.velocities[i];
  Vec3d acceleration =
      settings.forces.gravity.as<double>() - (settings.forces.damping - scheme.damping) * velocity;
  if (world.external_forces != nullptr) {
    acceleration = world.external_forces[i].as<double>() / node.mass + scheme.damping * velocity;
  }
  if (!settings.is_implicit()) {
    acceleration += gathered_force(world, i) / node.mass;
  }
  const Vec3d before = looking_back ? velocity + (velocity - world.earlier_velocities[i]) / 3 : velocity;
  const Vec3d base = base_position(world, looking_back, i);
  world.coasting[i] =
      base + scheme.drift / (1 + scheme.kick * scheme.damping) * (before + scheme.kick * acceleration);

  // A body that nothing holds falls freely, so that guess is exact. Any other is more likely to keep its
  // speed.
  const bool falls =
      !settings.is_implicit() || (world.last_supported[node.part] != stamp_of(course.substeps - 1) &&
                                  world.last_supported[node.part] != stamp_of(course.substeps));
  world.trial[i] = falls ? world.coasting[i] : base + scheme.drift * before;
}

/// A node that contact held back short of its trial position still takes that one's velocity.
WG_STEP void commit_node(const World& world, const Course& course, int i) {
  const Settings& settings = world.settings;
  const bool is_free = world.nodes[i].is_free();
  const Vec3d velocity = is_free ? (world.trial[i] - base_position(world, looks_back(settings, course), i)) /
                                       scheme_of(settings, course).drift
                                 : (world.safe[i] - world.positions[i]) / (settings.substep / course.pieces);
  if (settings.integrator == Integrator::bdf2) {
    world.earlier_positions[i] = world.positions[i] + (world.safe[i] - world.trial[i]);
    world.earlier_velocities[i] = world.velocities[i];
  }
  world.velocities[i] = velocity;
  world.positions[i] = world.trial[i] = world.safe[i];
}

/// Twice the kinetic energy, the gravitational energy, and the speed.
WG_STEP Tally<2, 1> observe_node(const World& world, const Course& course, int i) {
  const Settings& settings = world.settings;
  const Node node = world.nodes[i];
  const Vec3d gravity = settings.forces.gravity.as<double>();
  Vec3d velocity = world.velocities[i];
  if (settings.integrator == Integrator::verlet && course.substeps > 0 && node.is_free()) {
    const double h = settings.substep;
    const Vec3d from_contacts = (world.positions[i] - world.coasting[i]) / square(h);
    velocity = (velocity + 0.5 * h * (gravity + gathered_force(world, i) / node.mass + from_contacts)) /
               (1 + 0.5 * h * settings.forces.damping);
  }
  world.shown_velocities[i] = velocity.as<float>();
  return {{node.mass * dot(velocity, velocity), -node.mass * dot(gravity, world.positions[i])},
          {static_cast<float>(length(velocity))}};
}

}  // namespace warpglass::cloth
