#pragma once

#include <array>
#include <complex>
#include <span>
#include <string_view>

namespace warpglass::fdtd {

/// χ = strength / (1 + (iω time)^(1 − spread))
struct ColeCole {
  double strength;
  double time;
  double spread;
};

struct Tissue {
  const char* name;
  double density;
  double permittivity;  ///< At infinite frequency.
  double conductivity;  ///< Ionic.
  std::array<ColeCole, 4> terms;

  /// For exp(iωt).
  std::complex<double> permittivity_at(double frequency) const;
};

std::span<const Tissue> tissues();

/// Null if there is none.
const Tissue* find_tissue(std::string_view name);

}  // namespace warpglass::fdtd
