#include "compute/fdtd/modes/real_basis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpglass::fdtd {

double length_of(const Phasors& values) {
  return std::sqrt(std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(),
                                         [](std::complex<double> value) { return std::norm(value); }));
}

RealBasis::RealBasis(std::span<const Phasors> samples, double tolerance) {
  using Vector = std::vector<double>;
  const auto product = [](const Vector& a, const Vector& b) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
  };
  std::vector<Vector> rest;
  for (const Phasors& sample : samples) {
    const double size = std::max(length_of(sample), 1e-300);
    for (const bool is_real : {true, false}) {
      std::ranges::transform(
          sample, rest.emplace_back(sample.size()).begin(),
          [&](std::complex<double> value) { return (is_real ? value.real() : value.imag()) / size; });
    }
  }
  while (!rest.empty()) {
    const auto longest =
        std::ranges::max_element(rest, {}, [&](const Vector& each) { return product(each, each); });
    const double size = std::sqrt(product(*longest, *longest));
    if (!(size > tolerance)) {
      return;
    }
    Vector& unit = vectors.emplace_back(std::move(*longest));
    rest.erase(longest);
    std::ranges::transform(unit, unit.begin(), [size](double value) { return value / size; });
    for (Vector& other : rest) {
      std::ranges::transform(
          other, unit, other.begin(),
          [along = product(other, unit)](double own, double of_unit) { return own - along * of_unit; });
    }
  }
}

Phasors RealBasis::project(const Phasors& sample) const {
  Phasors coefficients;
  for (const std::vector<double>& vector : vectors) {
    coefficients.push_back(
        std::inner_product(vector.begin(), vector.end(), sample.begin(), std::complex<double>()));
  }
  return coefficients;
}

Phasors RealBasis::expand(const Phasors& coefficients) const {
  Phasors sum(vectors.front().size());
  for (std::size_t r = 0; r < vectors.size(); ++r) {
    for (std::size_t i = 0; i < sum.size(); ++i) {
      sum[i] += vectors[r][i] * coefficients[r];
    }
  }
  return sum;
}

}  // namespace warpglass::fdtd
