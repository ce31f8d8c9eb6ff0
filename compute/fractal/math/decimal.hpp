#pragma once

#include <string>

#include "compute/fractal/math/scaled.hpp"

namespace warpglass::fractal {

/// The nearest double: 0 or infinity for an exponent out of its range.
double nearest_double(const std::string& decimal);

/// A decimal to a double's precision, with any exponent. It must not overflow a double.
FloatExp nearest_floatexp(const std::string& decimal);

/// `a − b`, which is exact to a double's precision however near they are, down to `resolution`.
FloatExp difference(const std::string& a, const std::string& b, FloatExp resolution);

/// The decimal places needed to tell points `resolution` apart.
int places_for(FloatExp resolution);

/// `decimal + shift`, with enough places to tell points `resolution` apart.
std::string shifted(const std::string& decimal, FloatExp shift, FloatExp resolution);

/// A positive number to `digits` significant digits, such as "2.5e-1000".
std::string decimal_text(FloatExp number, int digits);

}  // namespace warpglass::fractal
