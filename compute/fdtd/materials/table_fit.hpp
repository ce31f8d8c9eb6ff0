#pragma once

#include <complex>
#include <string>
#include <vector>

#include "compute/fdtd/materials/debye_fit.hpp"

namespace warpglass::fdtd {

/// Passive poles that follow a measured permittivity over a band.
struct TableFit {
  int index = 0;  ///< Its material's, in the model.
  Material material;
  /// The largest error, relative to the permittivity's magnitude. A small loss is held more closely.
  double error = 0;
  std::vector<double> frequencies;
  std::vector<std::complex<double>> wanted;
};

/// Adds Debye, Drude or Lorentz poles one at a time, until the fit is within the tolerance or stops gaining.
TableFit fit_table(const Spectrum& spectrum, double low, double high, double tolerance);

}  // namespace warpglass::fdtd
