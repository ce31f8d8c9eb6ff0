#pragma once

// Physical quantities, their units, and the text that shows them.

#include <array>
#include <numbers>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace warpglass::units {

/// The exponents of the metre, kilogram, second, ampere, kelvin and degree of angle.
using Dimension = std::array<double, 6>;

inline constexpr Dimension angle{0, 0, 0, 0, 0, 1};
inline constexpr double degrees_per_radian = 180 / std::numbers::pi;

/// A value in SI units, but for angles, which are in degrees.
struct Quantity {
  double value = 0;
  Dimension dimension{};
  bool has_units = false;  ///< False if it is made of plain numbers alone. 1 mm / 1 m has units.
};

/// What is wrong with an expression, as the end of a sentence.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A zero with no unit, which has any dimension.
inline bool is_plain_zero(const Quantity& quantity) {
  return quantity.value == 0 && !quantity.has_units;
}

Quantity operator*(const Quantity& a, const Quantity& b);
Quantity power(const Quantity& base, double exponent);

/// One unit with or without a prefix, such as "GHz".
std::optional<Quantity> find_unit(std::string_view name);

/// Such as "a length", or "a quantity in kg m⁻³".
std::string dimension_name(const Dimension& dimension);

/// The base units of a dimension as an expression takes them, such as "m s^-1", or else its own unit.
std::string unit_text(const Dimension& dimension);

/// Takes away the rounding error of a few operations on short decimals, so that 2.5 mm is exactly 0.0025.
double snapped(double value);

/// A value as people write it: "2.5 mm", "1/60 s" or "30°". One that needs more digits is rounded to
/// `max_digits`.
std::string quantity_text(double value, std::string_view unit, int max_digits = 9);

/// Such as "45.7 + j2.5 Ω".
std::string impedance_text(double resistance, double reactance);

}  // namespace warpglass::units
