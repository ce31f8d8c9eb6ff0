#pragma once

#include <complex>
#include <string>
#include <vector>

#include "compute/core/math/symmetric3.hpp"
#include "compute/fdtd/physics/yee.hpp"

namespace warpglass::fdtd {

/// Whether no eigenvalue is below `bound`, to within the rounding of typed digits.
bool has_eigenvalues_from(const Symmetric3d& tensor, double bound);

/// Whether a diagonal tensor is the same along all axes.
inline bool is_scalar(Vec3d diagonal) {
  return diagonal.x == diagonal.y && diagonal.x == diagonal.z;
}

/// χ = strength / (1 + iω time)
struct DebyePole {
  double strength;
  double time;
};

/// χ = drive / (stiffness − ω² + iω damping). A Drude pole has zero stiffness.
struct LorentzPole {
  double drive;
  double stiffness;
  double damping;
};

struct Material {
  std::string name;
  Symmetric3d permittivity{{1, 1, 1}};  ///< The relative permittivity at infinite frequency, ε∞.
  Symmetric3d conductivity;
  Vec3d permeability{1, 1, 1};
  double magnetic_loss = 0;  ///< The magnetic conductivity σ*, in Ω/m.
  std::vector<DebyePole> debye;
  std::vector<LorentzPole> lorentz;
  double density = 0;
  double loss_tangent = 0;  ///< As the scene gives it. The poles that stand for it are among `debye`.

  /// Whether no field enters it: PEC, or a good conductor, which acts by its surface impedance.
  bool conductor = false;
  double skin_depth = 0;  ///< A good conductor's, at the middle of the band, times its permeability.

  bool is_dispersive() const { return !debye.empty() || !lorentz.empty(); }
  bool is_magnetic() const { return permeability != Vec3d{1, 1, 1} || magnetic_loss != 0; }
  bool is_coupled() const {
    return permittivity.off_diagonal != Vec3d{} || conductivity.off_diagonal != Vec3d{};
  }

  /// The complex relative permittivity along one axis, with poles and conductivity, for exp(iωt).
  std::complex<double> permittivity_at(int axis, double frequency) const;

  /// The effective conductivity at a frequency, including the poles' loss.
  double conductivity_at(int axis, double frequency) const;

  /// The real part of the index of refraction, along the axis where that is largest.
  double index_at(double frequency) const;

  /// Adds a fraction of another material's properties. Poles at the same frequencies are merged.
  void add(const Material& other, double share);
};

/// Every model's list of materials starts with these.
inline constexpr int vacuum_material = 0;
inline constexpr int metal_material = 1;

}  // namespace warpglass::fdtd
