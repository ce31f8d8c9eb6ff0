#pragma once

// One step of implicit Euler, linearized about where the vertices would coast to:
//   (M + h D + h² K) Δv = h f(x + h v, v),   then v ← v + Δv and x ← x + h v.
// Positions are doubles, so that a strain keeps its precision far from the origin; nearly all else is float.

#include "compute/cloth/forces.hpp"
#include "compute/cloth/mesh.hpp"
#include "compute/core/launch.hpp"

namespace warpglass::cloth {

/// A triangle's force on a half-edge's tail, and its stiffness between the tail and the head.
struct alignas(16) HalfEdge {
  Vec3 force;
  Matrix3 stiffness;
};

struct State {
  const RestVertex* vertices = nullptr;
  const RestTriangle* triangles = nullptr;
  Vec3d* positions = nullptr;
  Vec3* velocities = nullptr;

  /// From one vertex to another, after they coast for `time`.
  WG_HOST_DEVICE Vec3d exact_edge(int from, int to, float time) const {
    return positions[to] - positions[from] + (time * (velocities[to] - velocities[from])).as<double>();
  }

  WG_HOST_DEVICE Vec3 edge(int from, int to, float time) const {
    return exact_edge(from, to, time).as<float>();
  }

  WG_HOST_DEVICE Membrane membrane(int triangle, float time) const {
    const RestTriangle rest = triangles[triangle];
    return {rest, edge(rest.corners.x, rest.corners.y, time), edge(rest.corners.x, rest.corners.z, time)};
  }
};

struct Surroundings {
  Forces forces;
  const Collider* colliders = nullptr;
  int collider_count = 0;
  float time_step = 0;
  const Vec3* given_forces = nullptr;  ///< One a vertex, in place of gravity and drag. Optional.
};

struct EvaluateTriangles {
  State state;
  float time_step;
  HalfEdge* half_edges;

  WG_HOST_DEVICE void operator()(int triangle) const {
    const Membrane membrane = state.membrane(triangle, time_step);
    WG_UNROLL
    for (int corner = 0; corner < 3; ++corner) {
      half_edges[3 * triangle + corner] = {membrane.force(corner),
                                           membrane.stiffness(corner, (corner + 1) % 3)};
    }
  }
};

/// Each vertex gathers its own row, so there are no atomics and the sums have a fixed order.
struct AssembleRows {
  /// A contact spring's stiffness, in units of mass / h². Stiffer ones make contacts chatter.
  static constexpr float contact_stiffness = 20;

  /// The soft skin around a collider, in units of a vertex's reach.
  static constexpr float skin_share = 0.025F;
  static constexpr float creep_speed = 1e-4F;

  State state;
  Surroundings surroundings;
  const HalfEdge* half_edges;
  LinearSystem system;

  WG_HOST_DEVICE void operator()(int i) const {
    const RestVertex& vertex = state.vertices[i];
    const float h = surroundings.time_step;
    const Row row = system.row(i);
    const Resistance contact = contact_at(i);
    Vec3 force = external_force(vertex.mass, state.velocities[i], surroundings.forces) + contact.force;
    if (surroundings.given_forces != nullptr) {
      force = surroundings.given_forces[i] + contact.force;
    }
    const Matrix3 own =
        scaled_identity(vertex.mass * (1 + h * surroundings.forces.damping)) + h * contact.slope;
    Matrix3 diagonal = own;
    Vec3d bending_force;  // on a fine, stiff mesh its terms are a million times the vertex's weight

    for (int slot = 0; slot < all_neighbors; ++slot) {
      const float bending = vertex.bending[slot];
      row.set_neighbor(slot, vertex.neighbors[slot]);
      bending_force -= bending * state.exact_edge(i, vertex.neighbors[slot], h);
      Matrix3 block = scaled_identity(bending);
      if (slot < near_neighbors) {
        if (vertex.outgoing[slot] != no_half_edge) {
          const HalfEdge half_edge = half_edges[vertex.outgoing[slot]];
          force += half_edge.force;
          block = block + half_edge.stiffness;
        }
        if (vertex.incoming[slot] != no_half_edge) {
          block = block + transposed(half_edges[vertex.incoming[slot]].stiffness);
        }
        row.set_matrix(Row::blocks_at + 9 * slot, square(h) * block);
      } else {
        row.far_weight(slot) = square(h) * bending;
      }
      diagonal = diagonal - square(h) * block;
    }

    // The small shift keeps the preconditioner positive where the diagonal is nearly singular in float.
    const float shift = 1e-4F * (diagonal.x.x + diagonal.y.y + diagonal.z.z);
    row.set_matrix(Row::own_at, own);
    row.set_matrix(Row::preconditioner_at, vertex.pinned ? Matrix3{}
                                                         : inverse(0.5F * (diagonal + transposed(diagonal)) +
                                                                   scaled_identity(shift)));
    system.values[i] = h * (force + bending_force.as<float>());
  }

  /// Friction takes its normal force from the start of the step, where the last solve left the spring.
  WG_HOST_DEVICE Resistance contact_at(int i) const {
    const RestVertex& vertex = state.vertices[i];
    const float h = surroundings.time_step;
    const float stiffness = contact_stiffness * vertex.mass / square(h);
    const float skin = skin_share * vertex.reach;
    const Vec3 velocity = state.velocities[i];

    Resistance sum;
    for (int c = 0; c < surroundings.collider_count; ++c) {
      const Collider& collider = surroundings.colliders[c];
      const auto separation = [&](Vec3d place) {
        return collider.separation(place, vertex.half_thickness, vertex.reach);
      };
      const Separation now = separation(state.positions[i]);
      const Separation ahead = separation(state.positions[i] + (h * velocity).as<double>());
      // A touching vertex keeps its spring for this step even as it leaves, or a resting one would bounce.
      if (lesser(now.gap, ahead.gap) < skin) {
        const Resistance spring =
            contact_spring(static_cast<float>(skin - ahead.gap), ahead.normal.as<float>(), stiffness, h);
        sum = {sum.force + spring.force, sum.slope + spring.slope};
      }
      if (now.gap < skin) {
        const float limit = collider.friction * stiffness * static_cast<float>(skin - greater(now.gap, 0.0));
        const Resistance drag = friction(limit, now.normal.as<float>(), velocity, creep_speed);
        sum = {sum.force + drag.force, sum.slope + drag.slope};
      }
    }
    return sum;
  }
};

/// Moves a place out of every collider. Where two overlap, that takes several rounds.
WG_HOST_DEVICE inline Vec3d outside_colliders(Vec3d place, const RestVertex& vertex,
                                              const Collider* colliders, int count) {
  constexpr int most_rounds = 64;
  bool moved = true;
  for (int round = 0; moved && round < most_rounds; ++round) {
    moved = false;
    for (int c = 0; c < count; ++c) {
      const Separation separation = colliders[c].separation(place, vertex.half_thickness, vertex.reach);
      if (separation.gap < -1e-6 * vertex.reach) {
        place -= separation.gap * separation.normal;
        moved = true;
      }
    }
  }
  return place;
}

/// Takes the solution, and stops at a collider's hard surface whatever the springs let through.
struct MoveVertices {
  State state;
  Surroundings surroundings;
  const Vec3* changes;

  WG_HOST_DEVICE void operator()(int i) const {
    const RestVertex& vertex = state.vertices[i];
    if (vertex.pinned) {
      return;
    }
    const double h = surroundings.time_step;
    const Vec3 velocity = state.velocities[i] + changes[i];
    const Vec3d free = state.positions[i] + h * velocity.as<double>();
    const Vec3d place = outside_colliders(free, vertex, surroundings.colliders, surroundings.collider_count);
    state.velocities[i] = velocity + ((place - free) / h).as<float>();
    state.positions[i] = place;
  }
};

/// Kinetic, gravitational and elastic energy, and the speed.
struct VertexEnergy {
  State state;
  Vec3 gravity;

  WG_HOST_DEVICE Totals operator()(int i) const {
    const RestVertex& vertex = state.vertices[i];
    const Vec3 velocity = state.velocities[i];
    double elastic = 0;
    for (int slot = 0; slot < all_neighbors; ++slot) {
      const Vec3d edge = state.positions[vertex.neighbors[slot]] - state.positions[i];
      elastic -= 0.25 * vertex.bending[slot] * dot(edge, edge);
      // A triangle is counted at its first corner.
      if (slot < near_neighbors && vertex.outgoing[slot] % 3 == 0) {
        elastic += state.membrane(vertex.outgoing[slot] / 3, 0).energy();
      }
    }
    return {{0.5 * vertex.mass * dot(velocity, velocity),
             -vertex.mass * dot(gravity.as<double>(), state.positions[i]), elastic},
            length(velocity)};
  }
};

}  // namespace warpglass::cloth
