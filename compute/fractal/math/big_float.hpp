#pragma once

#include <mpfr.h>

#include <string>

#include "compute/fractal/math/scaled.hpp"

namespace warpglass::fractal {

/// An MPFR number.
class BigFloat {
 public:
  explicit BigFloat(mpfr_prec_t bits) {
    mpfr_init2(&value_, bits);
    mpfr_set_zero(&value_, 1);
  }

  BigFloat(const std::string& decimal, mpfr_prec_t bits) : BigFloat(bits) {
    mpfr_strtofr(&value_, decimal.c_str(), nullptr, 10, MPFR_RNDN);
  }

  BigFloat(FloatExp number, mpfr_prec_t bits) : BigFloat(bits) {
    mpfr_set_d(&value_, number.value, MPFR_RNDN);
    mpfr_mul_2si(&value_, &value_, number.exponent, MPFR_RNDN);
  }

  BigFloat(const BigFloat& other) : BigFloat(other.bits()) { mpfr_set(&value_, other, MPFR_RNDN); }

  /// Assignment keeps this number's own precision.
  BigFloat& operator=(const BigFloat& other) {
    if (this != &other) {
      mpfr_set(&value_, other, MPFR_RNDN);
    }
    return *this;
  }

  ~BigFloat() { mpfr_clear(&value_); }

  operator mpfr_ptr() { return &value_; }
  operator mpfr_srcptr() const { return &value_; }

  mpfr_prec_t bits() const { return mpfr_get_prec(&value_); }

  FloatExp wide() const {
    long exponent = 0;
    const double fraction = mpfr_get_d_2exp(&exponent, &value_, MPFR_RNDN);
    return normalized(FloatExp{fraction, static_cast<int>(exponent)});
  }

  /// The number as text, with `places` digits after the point.
  std::string fixed(int places) const;

 private:
  __mpfr_struct value_{};
};

// Convenience operators, for code that is not hot. Each result has its left operand's precision.
BigFloat operator+(BigFloat a, const BigFloat& b);
BigFloat operator-(BigFloat a, const BigFloat& b);
BigFloat operator*(BigFloat a, const BigFloat& b);
BigFloat operator/(BigFloat a, const BigFloat& b);

}  // namespace warpglass::fractal
