#include "compute/fractal/decimal.hpp"

#include <mpfr.h>

#include <algorithm>
#include <cmath>

namespace warpglass::fractal {
namespace {

class BigFloat {
 public:
  explicit BigFloat(const std::string& decimal) {
    constexpr mpfr_prec_t spare_bits = 128;
    mpfr_init2(&value_, spare_bits + 4 * static_cast<mpfr_prec_t>(decimal.size()));
    mpfr_set_str(&value_, decimal.c_str(), 10, MPFR_RNDN);
  }

  BigFloat(const BigFloat&) = delete;
  BigFloat& operator=(const BigFloat&) = delete;
  ~BigFloat() { mpfr_clear(&value_); }

  mpfr_ptr get() { return &value_; }

 private:
  __mpfr_struct value_{};
};

}  // namespace

double nearest_double(const std::string& decimal) {
  return mpfr_get_d(BigFloat(decimal).get(), MPFR_RNDN);
}

std::string shifted(const std::string& decimal, double shift, double resolution) {
  if (shift == 0) {
    return decimal;
  }
  BigFloat sum(decimal);
  mpfr_add_d(sum.get(), sum.get(), shift, MPFR_RNDN);

  const int places = std::max(1, static_cast<int>(std::ceil(-std::log10(resolution))));
  std::string text(mpfr_snprintf(nullptr, 0, "%.*Rf", places, sum.get()), '\0');
  mpfr_snprintf(text.data(), text.size() + 1, "%.*Rf", places, sum.get());

  // MPFR prints the locale's decimal point.
  const std::size_t point = text.find_first_not_of("-0123456789");
  return text.substr(0, point) + "." + text.substr(text.size() - places);
}

}  // namespace warpglass::fractal
