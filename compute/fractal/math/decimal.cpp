#include "compute/fractal/math/decimal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/fractal/math/big_float.hpp"

namespace warpglass::fractal {
namespace {

constexpr mpfr_prec_t spare_bits = 128;

mpfr_prec_t bits_to_resolve(FloatExp resolution) {
  return spare_bits + std::max(0, -resolution.exponent);
}

}  // namespace

double nearest_double(const std::string& decimal) {
  return mpfr_get_d(BigFloat(decimal, spare_bits), MPFR_RNDN);
}

FloatExp nearest_floatexp(const std::string& decimal) {
  return BigFloat(decimal, spare_bits).wide();
}

FloatExp difference(const std::string& a, const std::string& b, FloatExp resolution) {
  const mpfr_prec_t bits = bits_to_resolve(resolution);
  return (BigFloat(a, bits) - BigFloat(b, bits)).wide();
}

int places_for(FloatExp resolution) {
  return std::max(1, static_cast<int>(std::ceil(-std::log10(2) * log2_of(resolution) - 1e-9)));
}

std::string shifted(const std::string& decimal, FloatExp shift, FloatExp resolution) {
  if (shift.value == 0) {
    return decimal;
  }
  return (BigFloat(decimal, bits_to_resolve(resolution)) + BigFloat(shift, spare_bits))
      .fixed(places_for(resolution));
}

std::string decimal_text(FloatExp number, int digits) {
  if (std::abs(number.exponent) < Encoding<double>::bias - 1) {
    return fmt::format("{:.{}g}", in_scale(number), digits);
  }
  std::string figures(digits + 2, '\0');
  mpfr_exp_t exponent = 0;
  mpfr_get_str(figures.data(), &exponent, 10, digits, BigFloat(number, spare_bits), MPFR_RNDN);
  figures.resize(figures.find_last_of("123456789") + 1);
  return fmt::format("{}{}{}e{}", figures[0], figures.size() > 1 ? "." : "", figures.substr(1), exponent - 1);
}

}  // namespace warpglass::fractal
