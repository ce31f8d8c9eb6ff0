#pragma once

// The finite elements' forces and Hessians at the trial positions, and their assembly.

#include "compute/cloth/solver/element_states.hpp"
#include "compute/cloth/solver/solver_state.hpp"

namespace warpglass::cloth {

/// A hinge's two bends and their moments.
struct HingeState {
  HingeSides hinge;
  float first;
  float second;
  float first_moment;
  float second_moment;

  WG_HOST_DEVICE HingeState(const Elements& elements, int index, const float* bends)
      : hinge(elements.hinge_sides[index]),
        first(bends[std::ptrdiff_t{2} * index]),
        second(bends[2 * index + 1]),
        first_moment(hinge.sides[0].moment(first, bends)),
        second_moment(hinge.sides[1].moment(second, bends)) {}

  /// The moment that acts on the dihedral angle.
  WG_HOST_DEVICE double moment() const {
    return second_moment + hinge.share * (1.0 * first_moment - second_moment);
  }

  /// Twice the energy that balancing this hinge's moments alone would release.
  WG_HOST_DEVICE double imbalance() const {
    return hinge.compliance * square(1.0 * first_moment - second_moment);
  }
};

/// Measures a dihedral angle. Its change is split by the initial fractions, on top of the last solution's
/// split.
WG_STEP void measure_dihedral(const World& world, int index) {
  const Elements& elements = world.elements;
  const Hinge hinge = elements.hinges[index];
  const float angle = dihedral_of(hinge, world.trial).angle_from_rest(hinge);
  float* const bends = elements.bends + std::ptrdiff_t{2} * index;
  const float first = bends[0] + elements.hinge_sides[index].share * (angle - bends[0] - bends[1]);
  bends[0] = first;
  bends[1] = angle - first;
}

/// One damped Jacobi sweep on a hinge's split. A bend is coupled to two others, so any relaxation under 2/3
/// converges.
WG_STEP void relax_hinge(const Elements& elements, int index, const float* from, float* to) {
  constexpr float relaxation = 0.65F;
  const HingeState hinge_state(elements, index, from);
  const float shift =
      relaxation * hinge_state.hinge.compliance * (hinge_state.first_moment - hinge_state.second_moment);
  to[std::ptrdiff_t{2} * index] = hinge_state.first - shift;
  to[2 * index + 1] = hinge_state.second + shift;
}

/// Stores a hinge's forces. Returns its energy and its imbalance.
WG_STEP Reduction<2> apply_hinge(const World& world, int index, bool is_damped) {
  const Elements& elements = world.elements;
  const HingeState hinge_state(elements, index, elements.bends);
  double moment = hinge_state.moment();
  if (is_damped) {
    const int material = elements.hinge_materials[index];
    moment += elements.element_materials[material].viscosity * (moment - elements.previous_moments[index]);
  }
  const std::array<Vec3d, 4> slopes = dihedral_of(elements.hinges[index], world.trial).slopes();
  WG_UNROLL
  for (int k = 0; k < 4; ++k) {
    elements.forces[elements.first_hinge_force() + 4 * index + k] = (-moment * slopes[k]).as<float>();
  }
  return {{0.5 * (1.0 * hinge_state.first * hinge_state.first_moment +
                  1.0 * hinge_state.second * hinge_state.second_moment),
           hinge_state.imbalance()}};
}

/// Computes the wind and pressure force on each of a face's corners.
template <class VelocityOf>
WG_STEP void load_face(const World& world, int index, const VelocityOf& velocity_of) {
  const Vec3i corners = world.contacts.faces[index].corners;
  const Part& part = world.parts[world.nodes[corners.x].part];
  const Vec3d first = world.trial[corners.x];
  const Vec3 area = (0.5 * cross(world.trial[corners.y] - first, world.trial[corners.z] - first)).as<float>();
  const Vec3d velocity = (velocity_of(corners.x) + velocity_of(corners.y) + velocity_of(corners.z)) / 3;
  const Air& air = world.settings.air;
  const bool is_sheltered = part.is_solid && dot(area, air.wind - velocity.as<float>()) > 0;
  world.face_forces[index] =
      (part.pressure * area + (is_sheltered ? Vec3{} : air.force(area, velocity.as<float>()))) / 3;
}

/// Stores a seam spring's forces, and returns its energy.
WG_STEP double apply_seam_spring(const World& world, int index, double slack) {
  const Elements& elements = world.elements;
  const SeamSpring& spring = elements.seam_springs[index];
  const Vec3d extension = spring.sum(world.trial) - slack * spring.opening;
  for (int k = 0; k < SeamSpring::size; ++k) {
    elements.forces[elements.first_seam_force() + SeamSpring::size * index + k] =
        (-spring.stiffness * spring.weights[k] * extension).as<float>();
  }
  return 0.5 * spring.stiffness * dot(extension, extension);
}

/// Starts a substep for the elements: keeps their strains for damping, and moves their rest shapes toward the
/// pattern's.
WG_STEP void prepare_elements(const World& world, double slack, int i) {
  const Elements& elements = world.elements;
  if (i < elements.triangles.count && elements.shrinking_triangles != nullptr) {
    const auto& [given, pattern] = elements.shrinking_triangles[i];
    for (int k = 0; k < 2; ++k) {
      elements.triangles[i].warp[k] = pattern.warp[k] + slack * (given.warp[k] - pattern.warp[k]);
      elements.triangles[i].weft[k] = pattern.weft[k] + slack * (given.weft[k] - pattern.weft[k]);
    }
  }
  if (elements.previous_strains == nullptr) {
    return;
  }
  if (i < elements.triangles.count) {
    elements.previous_strains[i] = membrane_of(elements, i, world.positions).strain();
  }
  if (i < elements.hinges.count) {
    elements.previous_moments[i] = static_cast<float>(HingeState(elements, i, elements.bends).moment());
  }
  if (i < elements.tetrahedra.count) {
    elements.previous_solid_strains[i] = solid_of(elements, i, world.positions).strain();
  }
}

/// How element forces are to be evaluated.
struct ForceOptions {
  double allowed_imbalance = 0;  ///< The hinges are relaxed until their imbalance is under this.
  double slack = 0;              ///< The fraction of the sewing that is left.
  bool refreshes_stress = false;
  bool is_damped = false;
};

/// Computes all element forces, and returns the elastic energy.
template <class Team>
WG_STEP double evaluate_forces(Team& team, const World& world, const ForceOptions& options) {
  const Elements& elements = world.elements;
  const int hinges = elements.hinges.count;
  const Reduction<1> stretched = team.reduce(elements.longest_list(), [&](int i) {
    Reduction<1> energy;
    if (i < hinges) {
      measure_dihedral(world, i);
    }
    if (i < elements.triangles.count) {
      const MembraneElement stretching = membrane_of(elements, i, world.trial, options.is_damped);
      WG_UNROLL
      for (int k = 0; k < 3; ++k) {
        elements.forces[3 * i + k] = stretching.force(k);
      }
      if (options.refreshes_stress) {
        elements.membrane_states[i].stress = stretching.stress();
      }
      energy.sums[0] += stretching.energy();
    }
    if (i < elements.tetrahedra.count) {
      const SolidElement solid = solid_of(elements, i, world.trial, options.is_damped);
      WG_UNROLL
      for (int k = 0; k < 4; ++k) {
        elements.forces[elements.first_solid_force() + 4 * i + k] = solid.force(k);
      }
      energy.sums[0] += solid.energy();
    }
    if (i < elements.seam_springs.count) {
      energy.sums[0] += apply_seam_spring(world, i, options.slack);
    }
    return energy;
  });

  constexpr int max_rounds = 4;
  Reduction<2> bent;
  for (int round = 0; round < max_rounds && hinges > 0; ++round) {
    for (int twice = 0; twice < 1 << round; ++twice) {
      team.each(hinges, [&](int i) { relax_hinge(elements, i, elements.bends, elements.spare_bends); });
      team.each(hinges, [&](int i) { relax_hinge(elements, i, elements.spare_bends, elements.bends); });
    }
    bent = team.reduce(hinges, [&](int i) { return apply_hinge(world, i, options.is_damped); });
    if (!(bent.sums[1] > options.allowed_imbalance + 1e-10 * bent.sums[0])) {
      break;
    }
  }
  return stretched.sums[0] + bent.sums[0];
}

/// The sum of the element, wind and pressure forces on a node.
WG_STEP Vec3d gathered_force(const World& world, int node) {
  Vec3d sum;
  for (const int slot : world.elements.force_slots[node]) {
    sum += world.elements.forces[slot].as<double>();
  }
  if (world.settings.loads_faces) {
    for (const int face : world.faces_of_nodes[node]) {
      sum += world.face_forces[face].as<double>();
    }
  }
  return sum;
}

WG_STEP void plate_hessian(const World& world, int index) {
  const Elements& elements = world.elements;
  const CurvedPlate& plate = elements.plates[index];
  std::array<std::array<Vec3, 3>, 6> slopes{};
  for (int edge = 0; edge < 3; ++edge) {
    if (plate.hinges[edge] >= 0) {
      const auto of_hinge = dihedral_of(elements.hinges[plate.hinges[edge]], world.trial).slopes();
      for (int k = 0; k < 4; ++k) {
        slopes[plate.places[edge][k]][edge] = of_hinge[k].as<float>();
      }
    }
  }
  int slot = elements.first_plate_block() + 15 * index;
  for (int a = 0; a < 6; ++a) {
    for (int b = a + 1; b < 6; ++b) {
      const Matrix3 back = transposed({slopes[b][0], slopes[b][1], slopes[b][2]});
      elements.blocks[slot++] = outer(slopes[a][0], back * plate.coupling.x) +
                                outer(slopes[a][1], back * plate.coupling.y) +
                                outer(slopes[a][2], back * plate.coupling.z);
    }
  }
}

/// Stores each element's off-diagonal Hessian blocks, for its corners (0, 1), (0, 2), …, (1, 2), …
WG_STEP void element_hessians(const World& world, int i) {
  const Elements& elements = world.elements;
  const bool is_damped = elements.previous_strains != nullptr && world.settings.is_implicit();
  if (i < elements.triangles.count) {
    // A linearized rotation stretches the mesh, and that spurious tension would stiffen the next solve. The
    // stress that the last solve predicted has none of it (the mixed integration point method; Magisano and
    // others, 2017).
    const MembraneElement stretching = membrane_of(elements, i, world.trial, is_damped);
    const Vec3 stress = elements.membrane_states[i].stress;
    Matrix3* const blocks = elements.blocks + std::ptrdiff_t{3} * i;
    blocks[0] = stretching.stiffness(0, 1, stress);
    blocks[1] = stretching.stiffness(0, 2, stress);
    blocks[2] = stretching.stiffness(1, 2, stress);
  }
  if (i < elements.plates.count) {
    plate_hessian(world, i);
  }
  if (i < elements.tetrahedra.count) {
    const SolidElement solid = solid_of(elements, i, world.trial, is_damped);
    int slot = elements.first_solid_block() + 6 * i;
    WG_UNROLL
    for (int a = 0; a < 3; ++a) {
      WG_UNROLL
      for (int b = a + 1; b < 4; ++b) {
        elements.blocks[slot++] = solid.stiffness(a, b);
      }
    }
  }
}

/// Assembles one row of the Hessian. Returns Gershgorin's bound on ω² for it.
template <int lanes>
WG_STEP float assemble_row(const World& world, int i) {
  const Equations& equations = world.equations;
  const SparseRow<lanes> row(equations, i);
  Matrix3 sum;
  float size = 0;
  for (int k = 0; k < row.blocks(); ++k) {
    const int entry = row.entry(k);
    Matrix3 block = scaled_identity(equations.constants[entry]);
    for (int s = equations.source_starts[entry]; s < equations.source_starts[entry + 1]; ++s) {
      const int source = equations.sources[s];
      const Matrix3 given = world.elements.blocks[source / 2];
      block = block + (source % 2 == 0 ? given : transposed(given));
    }
    row.set_block(k, block);
    sum = sum - block;
    size += frobenius_norm(block);
  }
  for (int k = 0; k < row.links(); ++k) {
    sum = sum - scaled_identity(row.link(k).weight);
    size += std::abs(row.link(k).weight);
  }
  equations.diagonal[i] = Symmetric3::part_of(sum);
  return world.nodes[i].is_free() ? (size + frobenius_norm(sum)) / world.nodes[i].mass : 0;
}

/// Assembles the Hessian. Returns a bound on the square of the highest angular frequency.
template <class Team>
WG_STEP float assemble(Team& team, const World& world) {
  const Elements& elements = world.elements;
  team.each(max(elements.triangles.count, elements.tetrahedra.count),
            [&](int i) { element_hessians(world, i); });
  return team
      .reduce(world.body_nodes,
              [&](int i) { return Reduction<0, 1>{{}, {assemble_row<Team::lanes>(world, i)}}; })
      .peaks[0];
}

}  // namespace warpglass::cloth
