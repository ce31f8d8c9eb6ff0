#include "compute/fdtd/materials/coefficients.hpp"

#include <algorithm>

namespace warpglass::fdtd {
namespace {

template <class T>
void append_padded(std::vector<T>& table, std::vector<T> row, int count) {
  row.resize(count);
  table.insert(table.end(), row.begin(), row.end());
}

}  // namespace

/// With the ADE states X, the trapezoidal rule is X′ = A X + B (E′ + E). The stored states are X − B E, which
/// change by (A − 1) times themselves plus (A + 1) B E.
DiscretePoles::DiscretePoles(const Material& material, const Grid& grid) {
  const double dt = grid.time_step;
  const double to_curl = grid.cell / (light_speed * dt);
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

void PoleTables::fit(const Material& material) {
  relaxation_count = std::max(relaxation_count, static_cast<int>(material.debye.size()));
  resonance_count = std::max(resonance_count, static_cast<int>(material.lorentz.size()));
}

Coefficients::Coefficients(const FieldModel& model, const std::vector<CellKind>& kinds)
    : magnetic_(std::ranges::any_of(model.materials, &Material::is_magnetic)) {
  for (const CellKind& kind : kinds) {
    for (int axis = 0; axis < 3; ++axis) {
      poles.fit(edge_material(model, kind, axis));
      face_poles.fit(face_material(model, kind, axis));
      magnetic_ |= kind.scales.at(3 + axis) != 1 || kind.skins.at(axis) > 0;
    }
  }
  for (const CellKind& kind : kinds) {
    add(model, kind);
  }
}

void Coefficients::add(const FieldModel& model, const CellKind& kind, const LumpedElements& lumped) {
  const Grid& grid = model.grid;
  const auto add_update = [&](const Material& material, int axis, double conductivity, PoleTables& tables) {
    const DiscretePoles discrete(material, grid);
    append_padded(tables.relaxations, discrete.relaxations, tables.relaxation_count);
    append_padded(tables.resonances, discrete.resonances, tables.resonance_count);
    tables.dispersive.back() |= material.is_dispersive() ? 1 : 0;
    return edge_update({material.permittivity.diagonal[axis] + discrete.immediate,
                        material.conductivity.diagonal[axis] + conductivity, material.conductor},
                       grid);
  };
  cell_materials.push_back(kind.cell_material);
  poles.dispersive.push_back(0);
  face_poles.dispersive.push_back(0);
  const Vec3i axes = grid.to_slots(Vec3i{0, 1, 2});
  for (const int axis : {axes.x, axes.y, axes.z}) {
    const Mixture& mixture = kind.edges.at(axis);
    Material material = edge_material(model, kind, axis);
    const bool is_wall = mixture.materials[0] == wall_material;
    if (material.conductor && !is_wall && (lumped.conductivity[axis] > 0 || lumped.forced[axis])) {
      material = mixed(model, Mixture::of(vacuum_material),
                       kind.scales.at(axis));  // a port replaces the conductor in its gap
    }
    if (lumped.permittivity[axis] > 0 && !is_wall) {
      material = {.permittivity = {lumped.permittivity}};
    }
    cell_materials.back() = material.conductor && !is_wall ? metal_material : cell_materials.back();
    inertias.push_back(static_cast<float>(std::max(
        material.permittivity.diagonal[axis],
        kind.elements.at(axis) > 0 ? 0 : material.permittivity_at(axis, model.middle_frequency()).real())));
    permittivities.push_back(inertias.back() / kind.scales.at(axis));
    material.conductor |= lumped.forced[axis];
    updates.push_back(add_update(material, axis, lumped.conductivity[axis], poles));

    if (magnetic_) {
      const Material dual = face_material(model, kind, axis);
      face_updates.push_back(add_update(dual, axis, 0, face_poles));
      permeabilities.push_back(static_cast<float>(dual.permittivity.diagonal[axis]));
    }
  }
}

}  // namespace warpglass::fdtd
