// Fits passive poles by variable projection: the strengths are linear unknowns, and a search finds the rest.

#pragma once

#include <cmath>
#include <vector>

#include <Eigen/QR>

namespace warpglass::fdtd {

/// Non-negative least squares by QR, which keeps the material passive. The most negative unknown is fixed at
/// zero until none is left.
inline Eigen::VectorXd solve_non_negative(Eigen::MatrixXd design, const Eigen::VectorXd& targets) {
  for (;;) {
    // Column pivoting gives 0 for a column that is zero, or that repeats another because two poles coincide.
    Eigen::VectorXd solution = design.colPivHouseholderQr().solve(targets);
    Eigen::Index lowest = 0;
    if (!(solution.minCoeff(&lowest) < 0) || design.col(lowest).isZero(0)) {
      return solution.cwiseMax(0);
    }
    design.col(lowest).setZero();
  }
}

/// A pattern search over the poles' times or frequencies, by factors that shrink until they are below
/// `finest`.
template <class Error>
std::vector<double> search_poles(std::vector<double> values, const Error& error_of, int max_rounds,
                                 double finest) {
  double minimum = error_of(values);
  double factor = 2;
  for (int round = 0; round < max_rounds && factor > finest; ++round) {
    const double before = minimum;
    for (std::size_t move = 0; move < 2 * values.size(); ++move) {
      std::vector<double> tried = values;
      tried[move / 2] *= move % 2 == 0 ? factor : 1 / factor;
      if (const double error = error_of(tried); error < minimum) {
        minimum = error;
        values = tried;
      }
    }
    factor = minimum < 0.99 * before ? factor : std::sqrt(factor);
  }
  return values;
}

}  // namespace warpglass::fdtd
