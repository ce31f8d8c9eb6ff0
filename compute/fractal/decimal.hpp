#pragma once

#include <string>

#include "compute/fractal/scaled.hpp"

namespace warpglass::fractal {

/// The nearest double: 0 or infinity for an exponent out of its range.
double nearest_double(const std::string& decimal);

/// To a double's precision. The decimal's size must not be infinite as a double's.
Wide nearest_wide(const std::string& decimal);

/// `a − b`, which is exact to a double's precision however near they are, down to `resolution`.
Wide difference(const std::string& a, const std::string& b, Wide resolution);

/// The places after the point that it takes to tell points `resolution` apart.
int places_for(Wide resolution);

/// `decimal + shift`, with as many places as it takes to tell points `resolution` apart.
std::string shifted(const std::string& decimal, Wide shift, Wide resolution);
std::string shifted(const std::string& decimal, double shift, double resolution);

/// A number above 0 to so many significant digits, such as "2.5e-1000".
std::string decimal_text(Wide number, int digits);

}  // namespace warpglass::fractal
