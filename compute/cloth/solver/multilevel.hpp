#pragma once

// A multilevel additive Schwarz (MAS) preconditioner, after Wu, Wang and Wang (2022):
//   P⁻¹ = D⁻¹ + Σ over levels of Rᵀ blockdiag(R H Rᵀ)⁻¹ R.
// Here R restricts to each patch's six rigid-body modes, because bending and the swing of a fold are locally
// almost rigid. The finest level is block Jacobi, which reads 24 bytes a node. All the others together read
// 165.

#include "compute/cloth/solver/solver_state.hpp"
#include "compute/cloth/solver/world.hpp"

namespace warpglass::cloth {

/// The base-2 logarithm of the nodes in a patch of this level.
WG_HOST_DEVICE constexpr int patch_bits(int level) {
  return 3 * (level + 1);
}

/// A patch's centroid. `patch` counts from the start of its level.
WG_STEP Vec3d patch_center(const World& world, int level, int patch) {
  const std::int64_t middle = (std::int64_t{2} * patch + 1) << (patch_bits(level) - 1);
  return world.trial[min<std::int64_t>(middle, world.body_nodes - 1)];
}

WG_STEP void measure_levers(const World& world, int i) {
  const Multilevel& coarse = world.equations.coarse;
  if (i < world.body_nodes) {
    coarse.node_levers[i] = {(world.trial[i] - patch_center(world, 0, i / patch_branches)).as<float>(),
                             world.nodes[i].is_free() ? 1.0F : 0.0F};
  }
  for (int level = 0; level < coarse.levels; ++level) {
    if (i < coarse.starts[level + 1] - coarse.starts[level]) {
      coarse.patch_levers[coarse.starts[level] + i] = {
          (patch_center(world, level, i) - patch_center(world, level + 1, i / patch_branches)).as<float>()};
    }
  }
}

/// m times the matrix that maps a small rotation to the displacement that it gives at `arm`.
WG_STEP Matrix3 times_rotation_map(const Matrix3& m, Vec3 arm) {
  return {cross(arm, m.x), cross(arm, m.y), cross(arm, m.z)};
}

/// The torques of m's columns, as forces at `arm`.
WG_STEP Matrix3 torques(Vec3 arm, const Matrix3& m) {
  return {arm.y * m.z - arm.z * m.y, arm.z * m.x - arm.x * m.z, arm.x * m.y - arm.y * m.x};
}

WG_STEP void add_forces_at(PatchBlock& sum, Vec3 arm, const Matrix3& by_translation,
                           const Matrix3& by_rotation) {
  sum[0][0] = sum[0][0] + by_translation;
  sum[0][1] = sum[0][1] + by_rotation;
  sum[1][0] = sum[1][0] + torques(arm, by_translation);
  sum[1][1] = sum[1][1] + torques(arm, by_rotation);
}

/// One node's contribution to the Galerkin product, between its own patch and another of the first level.
template <int lanes>
WG_STEP PatchBlock node_contribution(const Equations& equations, int node, int moving) {
  const LeverArm* levers = equations.coarse.node_levers;
  const LeverArm own = levers[node];
  Matrix3 by_translation;
  Matrix3 by_rotation;
  if (node / patch_branches == moving) {
    by_translation = (equations.anchors[node] + equations.diagonal[node]).full();
    by_rotation = times_rotation_map(by_translation, own.arm);
  }
  const SparseRow<lanes> row(equations, node);
  const auto is_moved = [&](int column) { return column / patch_branches == moving; };
  for_each_that(
      row.blocks(), [&](int k) { return is_moved(row.column(k)); },
      [&](int k) {
        const LeverArm other = levers[row.column(k)];
        const Matrix3 block = other.free * row.block(k);
        by_translation = by_translation + block;
        by_rotation = by_rotation + times_rotation_map(block, other.arm);
      });
  float weight = 0;
  Vec3 weighted_arm;
  for_each_that(
      row.links(), [&](int k) { return is_moved(row.link(k).column); },
      [&](int k) {
        const Link link = row.link(k);
        const LeverArm other = levers[link.column];
        weight += other.free * link.weight;
        weighted_arm += other.free * link.weight * other.arm;
      });
  PatchBlock sum{};
  if (own.free != 0) {
    add_forces_at(sum, own.arm, by_translation + scaled_identity(weight),
                  by_rotation + times_rotation_map(scaled_identity(1), weighted_arm));
  }
  return sum;
}

/// One child patch's contribution to a block of a level's Galerkin product.
template <int lanes>
WG_STEP PatchBlock child_contribution(const World& world, int level, int entry, int branch) {
  const Multilevel& coarse = world.equations.coarse;
  const int child = (coarse.rows[entry] - coarse.starts[level]) * patch_branches + branch;
  const int moving = coarse.columns[entry] - coarse.starts[level];
  if (level == 0) {
    return child < world.body_nodes ? node_contribution<lanes>(world.equations, child, moving) : PatchBlock{};
  }
  const int below = coarse.starts[level - 1];
  const int first = coarse.row_starts[below + child];
  const Vec3 arm = coarse.patch_levers[below + child].arm;
  PatchBlock sum{};
  for_each_that(
      coarse.row_starts[below + child + 1] - first,
      [&](int k) { return (coarse.columns[first + k] - below) / patch_branches == moving; },
      [&](int k) {
        const PatchBlock block = coarse.blocks[first + k];
        const Vec3 moved_arm = coarse.patch_levers[coarse.columns[first + k]].arm;
        add_forces_at(sum, arm, block[0][0], block[0][1] + times_rotation_map(block[0][0], moved_arm));
        sum[1][0] = sum[1][0] + block[1][0];
        sum[1][1] = sum[1][1] + block[1][1] + times_rotation_map(block[1][0], moved_arm);
      });
  return sum;
}

/// A pivot under this fraction of its diagonal entry is rounding error, and its mode is dropped.
inline constexpr float min_pivot = 1e-6F;

/// Calls `put(patch, six values)` for each block that one row of a domain has.
template <class Put>
WG_STEP void read_domain_row(const Multilevel& coarse, int domain, int row, const Put& put) {
  // This diagonal shift keeps the inverse positive definite in float, even for a patch of collinear nodes.
  constexpr float shift = 1e-5F;
  const int patch = domain * patch_branches + row / rigid_modes;
  const int half = row % rigid_modes / 3;
  const int axis = row % 3;
  const auto row_of = [&](const Matrix3& m) { return axis == 0 ? m.x : (axis == 1 ? m.y : m.z); };
  const int first = coarse.row_starts[patch];
  const auto is_inside = [&](int k) { return coarse.columns[first + k] / patch_branches == domain; };
  for_each_that(coarse.row_starts[patch + 1] - first, is_inside, [&](int k) {
    const int entry = first + k;
    const int other = coarse.columns[entry];
    const auto& blocks = coarse.blocks[entry][half];
    SpatialVector values{row_of(blocks[0]), row_of(blocks[1])};
    if (other == patch) {
      const Vec3 more = shift * Symmetric3::part_of(blocks[half]).trace() * unit_vector<float>(axis);
      values = {values.linear + (half == 0 ? more : Vec3{}), values.angular + (half == 0 ? Vec3{} : more)};
    }
    put(other % patch_branches, values);
  });
}

WG_STEP Symmetric3 jacobi_block(const Symmetric3& stiffness) {
  constexpr float shift = 1e-6F;
  return Symmetric3::part_of(inverse((stiffness + Symmetric3::identity(shift * stiffness.trace())).full()));
}

/// Rebuilds the block Jacobi level and, if `is_whole`, the coarse levels too.
template <class Team>
WG_STEP void build_preconditioner(Team& team, const World& world, bool is_whole) {
  const Equations& equations = world.equations;
  const Multilevel& coarse = equations.coarse;
  team.each(equations.tiles * tile_nodes, [&](int i) {
    if (is_whole) {
      measure_levers(world, i);
    }
    if (i < world.body_nodes && world.nodes[i].is_free()) {
      equations.jacobi[i] = jacobi_block(equations.anchors[i] + equations.diagonal[i]);
    }
  });
  if (!is_whole) {
    return;
  }
  for (int level = 0; level < coarse.levels; ++level) {
    const int first = coarse.row_starts[coarse.starts[level]];
    team.add_branches(
        coarse.row_starts[coarse.starts[level + 1]] - first, coarse.blocks + first,
        [&](int i, int branch) { return child_contribution<Team::lanes>(world, level, first + i, branch); });
  }
  team.invert(coarse);
}

/// The shared memory of one thread group.
struct TileSpace {
  static constexpr int small_patches = tile_nodes / patch_branches;
  static constexpr int patches = small_patches + patch_branches;
  static constexpr int tiles_at_once = 16;

  std::array<Vec3, tile_nodes> forces;
  std::array<LeverArm, tile_nodes> levers;
  std::array<Vec3, tile_nodes> own_moves;
  alignas(16) std::array<SpatialVector, patches> loads;
  std::array<SpatialVector, patches> moves;
  std::array<Vec3, patches> patch_arms;
  alignas(16) std::array<SpatialVector, max_large_patches> large_loads;
  std::array<std::array<SpatialVector, max_levels - tile_levels>, tiles_at_once> large_moves;
};

WG_STEP float& mode_of(SpatialVector& spatial_vector, int mode) {
  return reinterpret_cast<float*>(&spatial_vector)[mode];
}

/// One row of a domain's inverse, times the residual wrenches on its patches.
WG_STEP float solve_domain_row(const Multilevel& coarse, int domain, int row, const SpatialVector* loads) {
  const Quad* inverse = coarse.inverses + std::ptrdiff_t{domain} * (domain_words / 4) + row;
  Quad sums;
  WG_UNROLL
  for (std::ptrdiff_t k = 0; k < domain_size / 4; ++k) {
    const Quad weights = streamed(inverse[k * domain_size]);
    Quad values;
    __builtin_memcpy(&values,
                     static_cast<const char*>(__builtin_assume_aligned(loads, 16)) + k * sizeof(Quad),
                     sizeof(Quad));
    WG_UNROLL
    for (int word = 0; word < 4; ++word) {
      sums.words[word] += weights.words[word] * values.words[word];
    }
  }
  return (sums.words[0] + sums.words[1]) + (sums.words[2] + sums.words[3]);
}

/// Applies the levels within a tile. `residual_of(node)` is called once for each node.
template <class ThreadGroup, class ResidualOf>
WG_STEP void precondition_tile(ThreadGroup& thread_group, const Equations& equations, int tile,
                               const ResidualOf& residual_of) {
  constexpr int small = TileSpace::small_patches;
  const Multilevel& coarse = equations.coarse;
  TileSpace& space = thread_group.space();
  const int first = tile * tile_nodes;
  const auto patch_index = [&](int k) {
    return k < small ? tile * small + k : coarse.starts[1] + tile * patch_branches + k - small;
  };
  thread_group.each(tile_nodes, [&](int k) {
    const LeverArm lever = coarse.node_levers[first + k];
    if (k < TileSpace::patches) {
      space.patch_arms[k] = coarse.patch_levers[patch_index(k)].arm;
    }
    const Symmetric3 jacobi = equations.jacobi[first + k];
    const Vec3 residual = residual_of(first + k);
    space.forces[k] = lever.free * residual;
    space.own_moves[k] = jacobi * residual;
    space.levers[k] = lever;
  });
  thread_group.each(small, [&](int k) {
    SpatialVector sum;
    for (int node = k * patch_branches; node < (k + 1) * patch_branches; ++node) {
      sum.linear += space.forces[node];
      sum.angular += cross(space.levers[node].arm, space.forces[node]);
    }
    space.loads[k] = sum;
  });
  const auto sum_of_domain = [&](int domain) {
    SpatialVector sum;
    for (int k = domain * patch_branches; k < (domain + 1) * patch_branches; ++k) {
      sum.add(space.loads[k], space.patch_arms[k]);
    }
    return sum;
  };
  thread_group.each(patch_branches, [&](int k) { space.loads[small + k] = sum_of_domain(k); });
  thread_group.each(TileSpace::patches * rigid_modes + 1, [&](int k) {
    const int domain = k / domain_size;
    if (k == TileSpace::patches * rigid_modes) {
      coarse.tile_loads[tile] = sum_of_domain(patch_branches);
    } else {
      mode_of(space.moves[k / rigid_modes], k % rigid_modes) =
          solve_domain_row(coarse, patch_index(domain * patch_branches) / patch_branches, k % domain_size,
                           &space.loads[std::size_t{patch_branches} * domain]);
    }
  });
  thread_group.each(tile_nodes, [&](int k) {
    const int patch = k / patch_branches;
    const Vec3 arm = space.levers[k].arm;
    const Vec3 far_arm = arm + space.patch_arms[patch];
    const Vec3 move = space.moves[patch].displacement_at(arm) +
                      space.moves[small + patch / patch_branches].displacement_at(far_arm);
    equations.preconditioned[first + k] = {space.own_moves[k] + space.levers[k].free * move};
  });
}

/// Applies the levels above the tiles, for every `stride`-th tile from `first`. Each thread group computes
/// them all redundantly, which is quicker than a grid barrier for each level.
template <class ThreadGroup>
WG_STEP void precondition_across_tiles(ThreadGroup& thread_group, const Equations& equations, int first,
                                       int stride) {
  const Multilevel& coarse = equations.coarse;
  TileSpace& space = thread_group.space();
  const auto loads_on = [&](int level) {
    return level == tile_levels ? coarse.tile_loads
                                : &space.large_loads[coarse.starts[level] - coarse.starts[tile_levels + 1]];
  };
  for (int level = tile_levels + 1; level < coarse.levels; ++level) {
    const int children = coarse.starts[level] - coarse.starts[level - 1];
    thread_group.spread(coarse.starts[level + 1] - coarse.starts[level], [&](int k) {
      SpatialVector sum;
      if (k * patch_branches < children) {
        WG_UNROLL
        for (int branch = 0; branch < patch_branches; ++branch) {
          const int child = k * patch_branches + branch;
          sum.add(loads_on(level - 1)[child], coarse.patch_levers[coarse.starts[level - 1] + child].arm);
        }
      }
      loads_on(level)[k] = sum;
    });
  }

  const int levels = coarse.levels - tile_levels;
  for (; first < equations.tiles; first += TileSpace::tiles_at_once * stride) {
    const int count = min(TileSpace::tiles_at_once, divide_rounding_up(equations.tiles - first, stride));
    thread_group.each(count * levels * rigid_modes, [&](int k) {
      const int mode = k % rigid_modes;
      const int above = k / rigid_modes % levels;
      const int turn = k / rigid_modes / levels;
      const int patch = (first + turn * stride) >> (3 * above);
      const int sibling = patch % patch_branches;
      mode_of(space.large_moves[turn][above], mode) =
          solve_domain_row(coarse, (coarse.starts[tile_levels + above] + patch) / patch_branches,
                           sibling * rigid_modes + mode, loads_on(tile_levels + above) + (patch - sibling));
    });
    thread_group.each(count, [&](int turn) {
      auto& moves = space.large_moves[turn];
      for (int above = levels - 2; above >= 0; --above) {
        const int patch = coarse.starts[tile_levels + above] + ((first + turn * stride) >> (3 * above));
        moves[above].linear += moves[above + 1].displacement_at(coarse.patch_levers[patch].arm);
        moves[above].angular += moves[above + 1].angular;
      }
    });
    thread_group.spread(count * tile_nodes, [&](int k) {
      const int node = (first + k / tile_nodes * stride) * tile_nodes + k % tile_nodes;
      const LeverArm lever = coarse.node_levers[node];
      const Vec3 arm = lever.arm + coarse.patch_levers[node >> patch_bits(0)].arm +
                       coarse.patch_levers[coarse.starts[1] + (node >> patch_bits(1))].arm;
      const PaddedVec3 so_far = equations.preconditioned[node];
      equations.preconditioned[node] = {
          so_far.value + lever.free * space.large_moves[k / tile_nodes][0].displacement_at(arm)};
    });
  }
}

template <class Team, class ResidualOf>
WG_STEP void precondition(Team& team, const World& world, const ResidualOf& residual_of) {
  const Equations& equations = world.equations;
  const auto by_jacobi = [&](int i) { equations.preconditioned[i] = {equations.jacobi[i] * residual_of(i)}; };
  if (!world.settings.is_implicit()) {
    team.each(world.solved_nodes, by_jacobi);
    return;
  }
  // A collider's nodes have no elements, so they need no coarse levels.
  const int tiles = divide_rounding_up(world.solved_nodes, tile_nodes);
  team.thread_groups(tiles, [&](auto& thread_group, int first, int stride) {
    for (int tile = first; tile < tiles; tile += stride) {
      if (tile < equations.tiles) {
        precondition_tile(thread_group, equations, tile, residual_of);
      } else {
        thread_group.each(tile_nodes, [&](int k) { by_jacobi(tile * tile_nodes + k); });
      }
    }
  });
  if (equations.coarse.levels > tile_levels) {
    team.thread_groups(equations.tiles, [&](auto& thread_group, int first, int stride) {
      precondition_across_tiles(thread_group, equations, first, stride);
    });
  }
}

}  // namespace warpglass::cloth
