#pragma once

#include <string>

namespace warpglass::fractal {

/// The nearest double: 0 or infinity for an exponent out of its range.
double nearest_double(const std::string& decimal);

/// `decimal + shift`, with as many places as it takes to tell points `resolution` apart.
std::string shifted(const std::string& decimal, double shift, double resolution);

}  // namespace warpglass::fractal
