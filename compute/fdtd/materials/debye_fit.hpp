#pragma once

#include <functional>
#include <vector>

#include "compute/fdtd/materials/material.hpp"

namespace warpglass::fdtd {

inline constexpr int max_fitted_poles = 8;

/// A lossy complex permittivity at each frequency, for exp(iωt).
using Spectrum = std::function<std::complex<double>(double frequency)>;

struct DebyeFit {
  Material material;
  /// The largest relative errors in the band.
  double permittivity_error = 0;
  double conductivity_error = 0;

  double error() const { return max(permittivity_error, conductivity_error); }
};

/// The frequencies to fit at, evenly spaced on a logarithmic scale.
std::vector<double> fitted_frequencies(double low, double high, int count = 31);

/// Finds the fewest Debye poles that bring every spectrum within the tolerance over the band. The fits share
/// their relaxation times, so an edge between two of them needs no more poles than either.
std::vector<DebyeFit> fit_debye_poles(const std::vector<Spectrum>& spectra, double low, double high,
                                      double tolerance);

}  // namespace warpglass::fdtd
