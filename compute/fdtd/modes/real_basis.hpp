#pragma once

#include <complex>
#include <span>
#include <vector>

namespace warpglass::fdtd {

using Phasors = std::vector<std::complex<double>>;

/// A few orthonormal real vectors that span some complex ones, such as one field at several frequencies.
struct RealBasis {
  std::vector<std::vector<double>> vectors;

  RealBasis() = default;
  /// By Gram–Schmidt with pivoting, until what is left of each sample is below `tolerance` times its length.
  RealBasis(std::span<const Phasors> samples, double tolerance);

  int rank() const { return static_cast<int>(vectors.size()); }
  Phasors project(const Phasors& sample) const;
  Phasors expand(const Phasors& coefficients) const;
};

double length_of(const Phasors& values);

}  // namespace warpglass::fdtd
