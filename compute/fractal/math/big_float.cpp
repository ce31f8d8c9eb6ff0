#include "compute/fractal/math/big_float.hpp"

namespace warpglass::fractal {

std::string BigFloat::fixed(int places) const {
  std::string text(mpfr_snprintf(nullptr, 0, "%.*Rf", places, &value_), '\0');
  mpfr_snprintf(text.data(), text.size() + 1, "%.*Rf", places, &value_);

  // MPFR prints the locale's decimal point.
  const std::size_t point = text.find_first_not_of("-0123456789");
  return text.substr(0, point) + "." + text.substr(text.size() - places);
}

BigFloat operator+(BigFloat a, const BigFloat& b) {
  mpfr_add(a, a, b, MPFR_RNDN);
  return a;
}

BigFloat operator-(BigFloat a, const BigFloat& b) {
  mpfr_sub(a, a, b, MPFR_RNDN);
  return a;
}

BigFloat operator*(BigFloat a, const BigFloat& b) {
  mpfr_mul(a, a, b, MPFR_RNDN);
  return a;
}

BigFloat operator/(BigFloat a, const BigFloat& b) {
  mpfr_div(a, a, b, MPFR_RNDN);
  return a;
}

}  // namespace warpglass::fractal
