#pragma once

#include "compute/fractal/big_float.hpp"
#include "compute/fractal/deep/tables.hpp"

namespace warpglass::fractal {

struct BigPoint {
  BigFloat re;
  BigFloat im;
};

/// One orbit in MPFR.
class BigOrbit {
 public:
  BigOrbit(Law law, const BigPoint& start, const BigPoint& c);

  const BigPoint& z() const { return z_; }
  void step();

  /// With its margin to a radius.
  WidePoint<double> point(double radius) const;

 private:
  Law law_;
  BigPoint z_;
  BigPoint c_;
  BigPoint base_;
  BigPoint scratch_;
};

/// The derivative of one step, at a point.
Scaled<Matrix<double>> step_derivative(Law law, const WidePoint<double>& point);

/// How far away an orbit's parameter would bring `point` to 0, to first order: the length of Newton's step.
Wide distance_to_zero(const WidePoint<double>& point, const Scaled<Matrix<double>>& derivative);

}  // namespace warpglass::fractal
