#include "compute/core/units/quantity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "compute/core/text.hpp"

namespace warpglass::units {
namespace {

struct Unit {
  std::string_view name;
  double scale;
  Dimension dimension;
  bool takes_prefixes = false;
  const char* measures = nullptr;  ///< Set for the one unit that stands for its dimension.
};

constexpr Dimension resistance{2, 1, -3, -2};

constexpr auto known_units = std::to_array<Unit>({
    {"m", 1, {1}, true, "a length"},
    {"g", 1e-3, {0, 1}, true},
    {"kg", 1, {0, 1}, false, "a mass"},
    {"s", 1, {0, 0, 1}, true, "a time"},
    {"A", 1, {0, 0, 0, 1}, true, "a current"},
    {"K", 1, {0, 0, 0, 0, 1}, true, "a temperature"},
    {"°", 1, angle, false, "an angle"},
    {"Hz", 1, {0, 0, -1}, true, "a frequency"},
    {"N", 1, {1, 1, -2}, true, "a force"},
    {"Pa", 1, {-1, 1, -2}, true, "a pressure"},
    {"J", 1, {2, 1, -2}, true, "an energy or a moment"},
    {"W", 1, {2, 1, -3}, true, "a power"},
    {"V", 1, {2, 1, -3, -1}, true, "a voltage"},
    {"Ω", 1, resistance, true, "a resistance"},
    {"\u2126", 1, resistance, true},  // the ohm sign, which looks like omega
    {"ohm", 1, resistance, true},
    {"Ohm", 1, resistance, true},
    {"ohms", 1, resistance, true},
    {"S", 1, {-2, -1, 3, 2}, true, "a conductance"},
    {"C", 1, {0, 0, 1, 1}, true, "a charge"},
    {"F", 1, {-2, -1, 4, 2}, true, "a capacitance"},
    {"H", 1, {2, 1, -2, -2}, true, "an inductance"},
    {"deg", 1, angle},
    {"rad", degrees_per_radian, angle, true},
    {"rpm", 6, {0, 0, -1, 0, 0, 1}},
    {"in", 0.0254, {1}},
    {"inch", 0.0254, {1}},
    {"mil", 2.54e-5, {1}},
    {"ft", 0.3048, {1}},
    {"min", 60, {0, 0, 1}},
    {"h", 3600, {0, 0, 1}},
    {"bar", 1e5, {-1, 1, -2}, true},
    {"%", 0.01, {}},
    {"sr", 1, {}},
    {"px", 1, {}},
    {"cells", 1, {}},
    {"steps", 1, {}},
    {"EV", 1, {}},
});

struct Prefix {
  std::string_view name;
  int exponent;
};

/// The first of each exponent is the one that is shown. The micro sign and mu look alike.
constexpr auto prefixes = std::to_array<Prefix>({{"f", -15},
                                                 {"p", -12},
                                                 {"n", -9},
                                                 {"µ", -6},
                                                 {"\u03bc", -6},
                                                 {"u", -6},
                                                 {"m", -3},
                                                 {"c", -2},
                                                 {"k", 3},
                                                 {"M", 6},
                                                 {"G", 9},
                                                 {"T", 12},
                                                 {"P", 15}});

const Unit* unit_named(std::string_view name) {
  const auto* found = std::ranges::find(known_units, name, &Unit::name);
  return found == known_units.end() ? nullptr : found;
}

const Unit* unit_for(const Dimension& dimension) {
  const auto* found = std::ranges::find_if(
      known_units, [&](const Unit& unit) { return unit.measures != nullptr && unit.dimension == dimension; });
  return found == known_units.end() ? nullptr : found;
}

double rounded(double value, int digits) {
  return parse_number(fmt::format("{:.{}e}", value, digits - 1)).value_or(value);
}

/// The prefix that leaves one to three digits before the point. 0.5 s and 0.76 mm need no smaller one.
Prefix prefix_for(double value, std::string_view unit) {
  const Unit* known = unit_named(unit);
  if (known == nullptr || !known->takes_prefixes || value == 0) {
    return {"", 0};
  }
  int exponent = 3 * static_cast<int>(std::floor(std::log10(std::abs(value)) / 3 + 1e-12));
  const bool is_tenths = std::abs(value) >= std::pow(10.0, exponent + 2) * (1 - 1e-12);
  exponent += is_tenths && exponent == (unit == "m" ? -6 : -3) ? 3 : 0;
  const auto* found = std::ranges::find(prefixes, exponent, &Prefix::exponent);
  return found == prefixes.end() ? Prefix{"", 0} : *found;
}

}  // namespace

Quantity operator*(const Quantity& a, const Quantity& b) {
  Quantity product{a.value * b.value, a.dimension, a.has_units || b.has_units};
  for (std::size_t i = 0; i < product.dimension.size(); ++i) {
    product.dimension[i] += b.dimension[i];
  }
  return product;
}

Quantity power(const Quantity& base, double exponent) {
  Quantity result{std::pow(base.value, exponent), base.dimension, base.has_units};
  for (double& each : result.dimension) {
    each = snapped(each * exponent);
  }
  return result;
}

std::optional<Quantity> find_unit(std::string_view name) {
  if (const Unit* unit = unit_named(name)) {
    return Quantity{unit->scale, unit->dimension, true};
  }
  for (const Prefix& prefix : prefixes) {
    const Unit* unit = name.starts_with(prefix.name) ? unit_named(name.substr(prefix.name.size())) : nullptr;
    if (unit != nullptr && unit->takes_prefixes) {
      return Quantity{unit->scale * std::pow(10.0, prefix.exponent), unit->dimension, true};
    }
  }
  return std::nullopt;
}

std::string unit_text(const Dimension& dimension) {
  if (const Unit* unit = unit_for(dimension)) {
    return std::string(unit->name);
  }
  constexpr std::array base_units{"m", "kg", "s", "A", "K", "deg"};
  std::string text;
  for (std::size_t i = 0; i < dimension.size(); ++i) {
    if (dimension[i] != 0) {
      text += fmt::format("{}{}", text.empty() ? "" : " ", base_units.at(i));
      text += dimension[i] == 1 ? "" : fmt::format("^{:g}", dimension[i]);
    }
  }
  return text;
}

std::string dimension_name(const Dimension& dimension) {
  if (const Unit* unit = unit_for(dimension)) {
    return unit->measures;
  }
  return dimension == Dimension{} ? "a number with no unit" : "a quantity in " + unit_text(dimension);
}

double snapped(double value) {
  constexpr int short_digits = 12;
  constexpr double tolerance = 8 * std::numeric_limits<double>::epsilon();
  const double nearest = std::isfinite(value) ? rounded(value, short_digits) : value;
  return (std::abs(nearest - value) <= tolerance * std::abs(value) ? nearest : value) + 0.0;
}

std::string quantity_text(double value, std::string_view unit, int max_digits) {
  constexpr int rounded_digits = 6;
  constexpr double largest_denominator = 1e5;
  std::string number = exact_text(value);
  Prefix prefix{"", 0};

  if (std::isfinite(value)) {
    const bool is_short = rounded(value, max_digits) == value;
    const double denominator = std::round(1 / std::abs(value));
    if (!is_short && denominator < largest_denominator && 1 / denominator == std::abs(value)) {
      number = fmt::format("{}1/{:.0f}", value < 0 ? "-" : "", denominator);
    } else {
      const int digits = is_short ? max_digits : std::min(max_digits, rounded_digits);
      prefix = prefix_for(rounded(value, digits), unit);
      number = exact_text(rounded(value / std::pow(10.0, prefix.exponent), digits) + 0.0);
    }
  }
  unit.remove_prefix(unit.starts_with("1/") ? 1 : 0);
  return fmt::format("{}{}{}{}", number, unit.empty() || unit == "°" ? "" : " ", prefix.name, unit);
}

std::string impedance_text(double resistance, double reactance) {
  return fmt::format("{:.1f} {} j{:.1f} Ω", resistance, reactance < 0 ? "−" : "+", std::abs(reactance));
}

}  // namespace warpglass::units
