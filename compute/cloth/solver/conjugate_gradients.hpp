#pragma once

// Preconditioned conjugate gradients (PCG) for H Δx = r, in the form of Chronopoulos and Gear (1989), which
// needs one reduction an iteration instead of two.

#include "compute/cloth/solver/multilevel.hpp"

namespace warpglass::cloth {

/// The displacement of a contact spring's first side, relative to its second.
template <class ValueOf>
WG_STEP Vec3 spring_change(const Spring& spring, const ValueOf& value_of) {
  Vec3 change;
  WG_UNROLL
  for (int k = 0; k < 4; ++k) {
    change += spring.weights[k] * value_of(spring.nodes[k]);
  }
  return change;
}

template <class Team>
WG_STEP Reduction<2> multiply_row(const World& world, int i, bool has_springs) {
  const Equations& equations = world.equations;
  const Vec3 value = PaddedVec3(equations.preconditioned[i]).value;
  const Vec3 residual = equations.residual[i];
  const Symmetric3 own = equations.own[i];
  Vec3 product = own * value;
  if (world.settings.is_implicit() && i < world.body_nodes) {
    product += Team::elastic_product(SparseRow<Team::lanes>(equations, i), equations.preconditioned, value);
  }
  if (has_springs && own.diagonal.x > 0) {
    const Contacts& contacts = world.contacts;
    const SpringEnd* ends = contacts.spring_ends + contacts.pairs_of_nodes.starts[i];
    constexpr int batch = Team::lanes == 1 ? 1 : 8;
    for (int first = 0, count = contacts.spring_counts[i]; first < count; first += batch) {
      WG_UNROLL
      for (int k = 0; k < batch; ++k) {
        const SpringEnd end = ends[min(first + k, count - 1)];
        product +=
            (first + k < count ? end.weight : 0) * PaddedVec3(contacts.spring_products[end.spring]).value;
      }
    }
  }
  // Only a pinned node has a zero diagonal, and its rows are filtered out.
  product = own.diagonal.x > 0 ? product : Vec3{};
  equations.product[i] = product;
  return {{dot(residual, value), dot(product, value)}};
}

/// rᵀ P⁻¹ r for the right-hand side r, which estimates twice the energy of the error.
template <class Team>
WG_STEP double measure_residual(Team& team, const World& world) {
  const Equations& equations = world.equations;
  precondition(team, world, [&](int i) { return equations.right_side[i]; });
  return team
      .reduce(world.solved_nodes,
              [&](int i) {
                return Reduction<1>{{dot(equations.right_side[i], equations.preconditioned[i].value)}};
              })
      .sums[0];
}

/// Runs PCG until the squared residual is under `goal(initial squared residual)`. Returns the iterations.
template <class Team, class Goal>
WG_STEP int solve_pcg(Team& team, const World& world, int springs, const Goal& goal) {
  const Equations& equations = world.equations;
  const Contacts& contacts = world.contacts;
  team.each(world.solved_nodes, [&](int i) {
    equations.residual[i] = equations.right_side[i];
    equations.solution[i] = equations.direction[i] = equations.direction_product[i] =
        equations.product[i] = {};
    equations.preconditioned[i] = {};
  });

  float step = 0;
  float carry = 0;
  double target = 0;
  double last_residual = 0;
  double curvature = 0;
  for (int iteration = 0;; ++iteration) {
    precondition(team, world, [&](int i) {
      const Vec3 direction = PaddedVec3(equations.preconditioned[i]).value + carry * equations.direction[i];
      const Vec3 product = equations.product[i] + carry * equations.direction_product[i];
      const Vec3 solution = equations.solution[i] + step * direction;
      const Vec3 residual = equations.residual[i] - step * product;
      equations.direction[i] = direction;
      equations.direction_product[i] = product;
      equations.solution[i] = solution;
      equations.residual[i] = residual;
      return residual;
    });
    if (springs > 0) {
      team.each(springs, [&](int i) {
        const Spring& spring = contacts.springs[i];
        const Vec3 change =
            spring_change(spring, [&](int node) { return PaddedVec3(equations.preconditioned[node]).value; });
        contacts.spring_products[i] = {spring.linearization.stiffness * change};
      });
    }
    const auto [residual, along] =
        team.reduce(world.solved_nodes, [&](int i) { return multiply_row<Team>(world, i, springs > 0); })
            .sums;

    target = iteration == 0 ? goal(residual) : target;
    const double ratio = iteration == 0 ? 0 : residual / last_residual;
    curvature = along - square(ratio) * curvature;
    if (!(residual > target && curvature > 0) || iteration == world.settings.max_linear_iterations) {
      return iteration;
    }
    last_residual = residual;
    carry = static_cast<float>(ratio);
    step = static_cast<float>(residual / curvature);
  }
}

}  // namespace warpglass::cloth
