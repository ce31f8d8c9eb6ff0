// A full-vector mode solver on the Yee grid's own cross-section (Zhu and Brown, 2002). With C the curl, G the
// gradient and D the divergence, the transverse E obeys n² e = μ q + G ε⁻¹ D ε e / k², where q = ε e − Cᵀ μ⁻¹
// C e / k².

#pragma once

#include <vector>

#include "compute/fdtd/modes/real_basis.hpp"

namespace warpglass::fdtd {

struct Difference {
  int row;
  int column;
  double weight;
};

/// A cross-section's unknowns: transverse E on edges, and the axial H and E on faces and nodes. Metal has
/// none.
struct ModeStencil {
  std::vector<Difference> curl;      ///< From edges to faces.
  std::vector<Difference> gradient;  ///< From nodes to edges.
  std::vector<double> edge_areas;
  std::vector<double> face_areas;
  std::vector<double> node_areas;
};

/// Its materials at one frequency. Lengths are in the stencil's unit.
struct ModeMedia {
  double wavenumber = 0;
  Phasors edge_permittivities;
  Phasors edge_permeabilities;  ///< Those of the transverse H that crosses each edge.
  Phasors face_permeabilities;
  Phasors node_permittivities;
  double densest = 1;  ///< The square of the highest refractive index.
};

struct Eigenmode {
  std::complex<double> index_squared;
  Phasors e;
  Phasors q;  ///< H × the axis, in V/m, times the effective index. Unlike H, it is smooth through cut-off.
};

/// Up to `count` modes without their loss, by falling effective index. Throws RunError if none converges.
std::vector<Eigenmode> list_modes(const ModeStencil& stencil, const ModeMedia& media, int count);

/// The mode that is nearest to one of other media, by Rayleigh quotient iteration.
Eigenmode follow_mode(const ModeStencil& stencil, const ModeMedia& media, const Eigenmode& start);

}  // namespace warpglass::fdtd
