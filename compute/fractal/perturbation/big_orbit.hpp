#pragma once

#include "compute/fractal/math/big_float.hpp"
#include "compute/fractal/perturbation/tables.hpp"

namespace warpglass::fractal {

struct BigPoint {
  BigFloat re;
  BigFloat im;
};

/// One orbit in MPFR.
class BigOrbit {
 public:
  BigOrbit(FormulaSpec law, const BigPoint& start, const BigPoint& c);

  const BigPoint& z() const { return z_; }
  void step();

  /// The current point, with its margin to an escape radius.
  FloatExpPoint<double> point(double radius) const;

 private:
  FormulaSpec law_;
  BigPoint z_;
  BigPoint c_;
  BigPoint base_;
  BigPoint scratch_;
};

/// The Jacobian of one iteration, at a point.
Scaled<Matrix<double>> step_derivative(FormulaSpec law, const FloatExpPoint<double>& point);

/// The length of Newton's step: how far the parameter must move, to first order, to bring `point` to 0.
FloatExp distance_to_zero(const FloatExpPoint<double>& point, const Scaled<Matrix<double>>& derivative);

}  // namespace warpglass::fractal
