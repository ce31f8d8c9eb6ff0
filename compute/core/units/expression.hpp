#pragma once

// Arithmetic with units and variables, such as "-length / 2 + 0.5 mm". muParser has no dimensions, and
// UDUNITS no sums or variables.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "compute/core/units/quantity.hpp"

namespace warpglass::units {

inline constexpr std::size_t longest_expression = 1000;

/// The names that an expression may use.
struct Scope {
  /// A variable's value, or nothing for an unknown name. It may throw Error.
  std::function<std::optional<Quantity>(std::string_view)> find = [](std::string_view) {
    return std::nullopt;
  };
  std::function<std::vector<std::string>()> names = [] { return std::vector<std::string>(); };
};

/// Throws Error.
Quantity evaluate(std::string_view expression, const Scope& scope = {});

/// The value of a unit as a parameter declares it, such as "W/m²". An unknown one counts as no unit.
Quantity declared_unit(std::string_view unit);

/// A quantity's number in a declared unit. A plain number is taken to be in it. Throws Error if the
/// dimensions differ.
double number_in(const Quantity& quantity, std::string_view unit);

/// The words that may be variables. They point into the expression. Empty if it cannot be read.
std::vector<std::string_view> names_in(std::string_view expression);

std::string with_name_replaced(std::string expression, std::string_view from, std::string_view to);

/// Splits a list at the commas and semicolons outside parentheses. Square brackets and quotes are dropped.
std::vector<std::string> split_list(std::string_view list);

}  // namespace warpglass::units
