#pragma once

#include <vector>

#include "compute/fdtd/material.hpp"
#include "compute/fdtd/tissues.hpp"

namespace warpglass::fdtd {

inline constexpr int most_fitted_poles = 8;

struct TissueFit {
  const Tissue* tissue = nullptr;
  Material material;
  double permittivity_error = 0;  ///< The largest in the band, as a share of Gabriel's value.
  double conductivity_error = 0;

  double error() const { return greater(permittivity_error, conductivity_error); }
};

/// Evenly spaced on a logarithmic scale.
std::vector<double> fitted_frequencies(double low, double high);

/// Finds the fewest Debye poles that bring every tissue within the tolerance over the band. The tissues share
/// their relaxation times, so an edge between two of them needs no more poles than either.
std::vector<TissueFit> fit_tissues(const std::vector<const Tissue*>& tissues, double low, double high,
                                   double tolerance);

}  // namespace warpglass::fdtd
