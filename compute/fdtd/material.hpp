#pragma once

#include <complex>
#include <string>
#include <vector>

#include "compute/core/symmetric3.hpp"
#include "compute/fdtd/yee.hpp"

namespace warpglass::fdtd {

/// Whether no eigenvalue is below `bound`, to within the rounding of typed digits.
bool has_eigenvalues_from(const Symmetric3d& tensor, double bound);

/// χ = strength / (1 + iω time)
struct DebyePole {
  double strength;
  double time;
};

/// χ = drive / (stiffness − ω² + iω damping). A Drude pole has no stiffness.
struct LorentzPole {
  double drive;
  double stiffness;
  double damping;
};

struct Material {
  std::string name;
  Symmetric3d permittivity{{1, 1, 1}};  ///< Relative, above the poles' frequencies.
  Symmetric3d conductivity;
  Vec3d permeability{1, 1, 1};
  double magnetic_loss = 0;  ///< Ω/m
  std::vector<DebyePole> debye;
  std::vector<LorentzPole> lorentz;
  double density = 0;
  bool conductor = false;

  bool is_dispersive() const { return !debye.empty() || !lorentz.empty(); }
  bool is_magnetic() const { return permeability != Vec3d{1, 1, 1} || magnetic_loss != 0; }
  bool is_coupled() const {
    return permittivity.off_diagonal != Vec3d{} || conductivity.off_diagonal != Vec3d{};
  }

  /// A diagonal entry with its poles and its loss, for exp(iωt).
  std::complex<double> permittivity_at(int axis, double frequency) const;

  /// All the loss at a frequency, as a conductivity.
  double conductivity_at(int axis, double frequency) const;

  /// The real part of the index of refraction, along the axis where that is largest.
  double index_at(double frequency) const;

  /// Adds a share of another material's properties. Poles at the same frequencies become one.
  void add(const Material& other, double share);
};

/// Every model's list of materials starts with these.
inline constexpr int vacuum_material = 0;
inline constexpr int metal_material = 1;

}  // namespace warpglass::fdtd
