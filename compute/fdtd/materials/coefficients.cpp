#include "compute/fdtd/materials/coefficients.hpp"

#include <algorithm>

namespace warpglass::fdtd {
namespace {

/// The medium of an H component, with μ in place of ε. Its two sides are in series, so it takes their
/// harmonic mean. gprMax 3 takes the arithmetic mean.
Medium face_medium(const FieldModel& model, std::array<std::uint16_t, 2> sides, int axis) {
  const Material& first = model.materials[sides[0]];
  const Material& second = model.materials[sides[1]];
  const double a = first.permeability[axis];
  const double b = second.permeability[axis];
  const bool in_parallel = model.like_gprmax() && model.convention != Convention::gprmax_4;
  const Vec3d weights = in_parallel ? Vec3d{0.5, 0.5, 0} : Vec3d{b, a, 0} / (a + b);
  const double loss =
      in_parallel ? 0.5 * (first.magnetic_loss + second.magnetic_loss)
                  : 2 * (square(weights.x) * first.magnetic_loss + square(weights.y) * second.magnetic_loss);
  return {a == b ? a : weights.x * a + weights.y * b, loss / square(vacuum_impedance)};
}

EdgeUpdate stretched(EdgeUpdate update, const Grid& grid, int axis) {
  update.gain *= static_cast<float>(grid.curl_scale(axis));
  return update;
}

template <class T>
void append_padded(std::vector<T>& table, std::vector<T> row, int count) {
  row.resize(count);
  table.insert(table.end(), row.begin(), row.end());
}

}  // namespace

/// With the ADE states X, the trapezoidal rule is X′ = A X + B (E′ + E). The stored states are X − B E, which
/// change by (A − 1) times themselves plus (A + 1) B E.
DiscretePoles::DiscretePoles(const Material& material, const Grid& grid, int axis) {
  const double dt = grid.time_step;
  const double to_curl = grid.cell / (light_speed * dt * grid.curl_scale(axis));
  for (const DebyePole& pole : material.debye) {
    const double rate = dt / (pole.time + 0.5 * dt);
    const double b = 0.5 * rate * pole.strength;
    immediate += b;
    relaxations.push_back({static_cast<float>(-rate), static_cast<float>(to_curl * (2 - rate) * b)});
  }
  for (const LorentzPole& pole : material.lorentz) {
    // The second state is the polarization's change in a time step. The first changes by its mean.
    const double stiffness = pole.stiffness * square(dt);
    const double inertia = 1 + 0.5 * pole.damping * dt + 0.25 * stiffness;
    const double by_state = -stiffness / inertia;
    const double by_rate = -(pole.damping * dt + 0.5 * stiffness) / inertia;
    const double b = 0.5 * pole.drive * square(dt) / inertia;
    const double rate_by_field = 0.5 * b * by_state + (2 + by_rate) * b;
    immediate += 0.5 * b;
    resonances.push_back({static_cast<float>(0.5 * by_state), static_cast<float>(1 + 0.5 * by_rate),
                          static_cast<float>(to_curl * (b + 0.5 * rate_by_field)),
                          static_cast<float>(by_state), static_cast<float>(by_rate),
                          static_cast<float>(to_curl * rate_by_field)});
  }
}

Coefficients::Coefficients(const FieldModel& model, const std::vector<CellKind>& kinds)
    : middle_frequency_(model.middle_frequency()),
      magnetic_(!model.grid.cubic() || std::any_of(model.materials.begin(), model.materials.end(),
                                                   [](const Material& each) { return each.is_magnetic(); })) {
  for (const CellKind& kind : kinds) {
    for (const Mixture& mixture : kind.edges) {
      const Material material = mixed(model, mixture);
      relaxation_count = std::max(relaxation_count, static_cast<int>(material.debye.size()));
      resonance_count = std::max(resonance_count, static_cast<int>(material.lorentz.size()));
    }
  }
  for (const CellKind& kind : kinds) {
    add(model, kind);
  }
}

void Coefficients::add(const FieldModel& model, const CellKind& kind, const LumpedElements& lumped) {
  const Grid& grid = model.grid;
  cell_materials.push_back(kind.cell_material);
  dispersive.push_back(0);
  const Vec3i axes = grid.to_slots(Vec3i{0, 1, 2});
  for (const int axis : {axes.x, axes.y, axes.z}) {
    const Mixture& mixture = kind.edges.at(axis);
    Material material = mixed(model, mixture);
    if (material.conductor && (lumped.conductivity[axis] > 0 || lumped.forced[axis])) {
      material = {};  // a port replaces the conductor in its gap
    }
    const DiscretePoles poles(material, grid, axis);
    const Medium medium{material.permittivity.diagonal[axis] + poles.immediate,
                        material.conductivity.diagonal[axis] + lumped.conductivity[axis],
                        material.conductor || lumped.forced[axis], mixture[0] == wall_material};
    updates.push_back(stretched(edge_update(medium, model.background, grid), grid, axis));
    permittivities.push_back(static_cast<float>(std::max(
        material.permittivity.diagonal[axis], material.permittivity_at(axis, middle_frequency_).real())));
    append_padded(relaxations, poles.relaxations, relaxation_count);
    append_padded(resonances, poles.resonances, resonance_count);
    dispersive.back() |= material.is_dispersive() ? 1 : 0;
    cell_materials.back() = material.conductor ? metal_material : cell_materials.back();

    if (magnetic_) {
      const Medium face = face_medium(model, kind.faces.at(axis), axis);
      face_updates.push_back(
          stretched(edge_update(face, {model.background_permeability()}, grid), grid, axis));
      permeabilities.push_back(static_cast<float>(face.permittivity));
    }
  }
}

}  // namespace warpglass::fdtd
