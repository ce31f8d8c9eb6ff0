#pragma once

#include <vector>

#include "compute/fdtd/grid/material_grid.hpp"
#include "compute/fdtd/physics/poles.hpp"

namespace warpglass::fdtd {

/// The lumped conductance or hard source that a port adds to the three edges of a node.
struct LumpedElements {
  Vec3d conductivity;
  Vec3d permittivity;    ///< Where it is not 0, it replaces the edge's material.
  Vector3<bool> forced;  ///< Edges that a hard source, with no resistance, sets.
};

/// A material's poles, discretized for one time step. The states are scaled so that their changes add to the
/// curl.
struct DiscretePoles {
  double immediate = 0;  ///< The poles' instantaneous contribution to the permittivity.
  std::vector<Relaxation> relaxations;
  std::vector<Resonance> resonances;

  DiscretePoles(const Material& material, const Grid& grid);
};

/// The poles of E or of H. Each component of each material index has as many as the most dispersive one.
struct PoleTables {
  int relaxation_count = 0;
  int resonance_count = 0;
  std::vector<Relaxation> relaxations;
  std::vector<Resonance> resonances;
  std::vector<std::uint8_t> dispersive;

  /// Makes room for a material's poles.
  void fit(const Material& material);
};

/// The update coefficients for each material index, in the storage's axes.
struct Coefficients {
  std::vector<EdgeUpdate> updates;
  std::vector<EdgeUpdate> face_updates;  ///< Empty if nothing is magnetic.
  std::vector<float> permittivities;     ///< The permittivities at the middle of the band.
  std::vector<float> inertias;           ///< Those times the edges' scales.
  std::vector<float> permeabilities;
  /// The material to display for each index: metal if any edge is.
  std::vector<std::uint16_t> cell_materials;
  PoleTables poles;
  PoleTables face_poles;

  Coefficients() = default;
  Coefficients(const FieldModel& model, const std::vector<CellKind>& kinds);

  /// Adds the next material index. Its poles must be among those that the tables were sized for.
  void add(const FieldModel& model, const CellKind& kind, const LumpedElements& lumped = {});

 private:
  bool magnetic_ = false;
};

}  // namespace warpglass::fdtd
