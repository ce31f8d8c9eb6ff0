#pragma once

#include <vector>

#include "compute/fdtd/materials/material.hpp"
#include "compute/fdtd/materials/tissues.hpp"

namespace warpglass::fdtd {

inline constexpr int max_fitted_poles = 8;

struct TissueFit {
  const Tissue* tissue = nullptr;
  Material material;
  /// The largest relative errors in the band, against the Cole–Cole model.
  double permittivity_error = 0;
  double conductivity_error = 0;

  double error() const { return max(permittivity_error, conductivity_error); }
};

/// The frequencies to fit at, evenly spaced on a logarithmic scale.
std::vector<double> fitted_frequencies(double low, double high);

/// Finds the fewest Debye poles that bring every tissue within the tolerance over the band. The tissues share
/// their relaxation times, so an edge between two of them needs no more poles than either.
std::vector<TissueFit> fit_tissues(const std::vector<const Tissue*>& tissues, double low, double high,
                                   double tolerance);

}  // namespace warpglass::fdtd
