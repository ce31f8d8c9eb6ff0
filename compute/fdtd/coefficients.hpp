#pragma once

#include <vector>

#include "compute/fdtd/materials.hpp"
#include "compute/fdtd/poles.hpp"

namespace warpglass::fdtd {

/// What a port adds to the three edges of a node.
struct Lumps {
  Vec3d conductivity;
  Vector3<bool> forced;  ///< By a source with no resistance.
};

/// A material's poles at one time step. The states are scaled so that their changes are curls.
struct DiscretePoles {
  double immediate = 0;  ///< What they add to the permittivity.
  std::vector<Relaxation> relaxations;
  std::vector<Resonance> resonances;

  DiscretePoles(const Material& material, const Grid& grid, int axis);
};

/// The tables that material indices lead into, in the storage's axes.
struct Coefficients {
  std::vector<EdgeUpdate> updates;
  std::vector<EdgeUpdate> face_updates;  ///< Empty if nothing is magnetic.
  std::vector<float> permittivities;     ///< In the middle of the band.
  std::vector<float> permeabilities;
  std::vector<std::uint16_t> fillings;  ///< To show: metal if any edge is.
  std::vector<std::uint8_t> dispersive;
  int relaxation_count = 0;
  int resonance_count = 0;
  std::vector<Relaxation> relaxations;
  std::vector<Resonance> resonances;

  Coefficients() = default;
  Coefficients(const Model& model, const std::vector<CellKind>& kinds);

  /// Adds the next material index. Its poles must be among those of the first kinds.
  void add(const Model& model, const CellKind& kind, const Lumps& lumps = {});

 private:
  double middle_frequency_ = 0;
  bool magnetic_ = false;
};

}  // namespace warpglass::fdtd
