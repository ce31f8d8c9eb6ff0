#include "compute/fractal/perturbation/big_orbit.hpp"

namespace warpglass::fractal {

BigOrbit::BigOrbit(FormulaSpec law, const BigPoint& start, const BigPoint& c)
    : law_(law), z_(start), c_(c), base_(c), scratch_(c) {}

void BigOrbit::step() {
  auto& [x, y] = z_;
  auto& [s, t] = scratch_;
  if (law_.fold == Fold::burning_ship) {
    mpfr_abs(x, x, MPFR_RNDN);
    mpfr_abs(y, y, MPFR_RNDN);
  } else if (law_.fold == Fold::tricorn) {
    mpfr_neg(y, y, MPFR_RNDN);
  }
  if (!std::has_single_bit(static_cast<unsigned>(law_.power))) {
    base_ = z_;
  }

  // Binary exponentiation. A complex square takes two products.
  for (int digit = std::bit_width(static_cast<unsigned>(law_.power)) - 2; digit >= 0; --digit) {
    mpfr_add(s, x, y, MPFR_RNDN);
    mpfr_sub(t, x, y, MPFR_RNDN);
    mpfr_mul(y, x, y, MPFR_RNDN);
    mpfr_mul_2ui(y, y, 1, MPFR_RNDN);
    mpfr_mul(x, s, t, MPFR_RNDN);
    if ((law_.power >> digit) % 2 == 1) {
      mpfr_fmms(s, x, base_.re, y, base_.im, MPFR_RNDN);
      mpfr_fmma(y, x, base_.im, y, base_.re, MPFR_RNDN);
      mpfr_swap(x, s);
    }
  }
  mpfr_add(x, x, c_.re, MPFR_RNDN);
  mpfr_add(y, y, c_.im, MPFR_RNDN);
}

FloatExpPoint<double> BigOrbit::point(double radius) const {
  FloatExpPoint<double> point{z_.re.wide(), z_.im.wide()};
  const double margin = square(in_scale(point.re)) + square(in_scale(point.im)) - square(radius);
  constexpr double too_near_for_doubles = 1e-4;
  if (std::abs(margin) < too_near_for_doubles) {
    const BigFloat edge(scaled(radius), z_.re.bits());
    point.margin = ((z_.re - edge) * (z_.re + edge) + z_.im * z_.im).wide();
  } else {
    point.margin = scaled(margin);
  }
  return point;
}

Scaled<Matrix<double>> step_derivative(FormulaSpec law, const FloatExpPoint<double>& point) {
  const auto [z, exponent] = joined(point.re, point.im);
  const Complex<double> slope = raised(folded(z, law.fold), law.power - 1) * static_cast<double>(law.power);
  Matrix<double> fold{1, 0, 0, law.fold == Fold::tricorn ? -1.0 : 1.0};
  if (law.fold == Fold::burning_ship) {
    fold = {std::copysign(1.0, point.re.value), 0, 0, std::copysign(1.0, point.im.value)};
  }
  return normalized(
      Scaled<Matrix<double>>{Matrix<double>::multiplying_by(slope) * fold, exponent * (law.power - 1)});
}

FloatExp distance_to_zero(const FloatExpPoint<double>& point, const Scaled<Matrix<double>>& derivative) {
  const Scaled<Complex<double>> z = joined(point.re, point.im);
  const FloatExp area = scaled(std::abs(derivative.value.determinant()));
  if (area.value == 0) {
    return z.exponent == exponent_of_zero ? FloatExp{} : FloatExp{1, -exponent_of_zero};
  }
  return length_of(Scaled<Complex<double>>{derivative.value.adjugate() * z.value,
                                           z.exponent - derivative.exponent}) /
         area;
}

}  // namespace warpglass::fractal
