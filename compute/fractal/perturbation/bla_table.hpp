#pragma once

#include <vector>

#include "compute/fractal/perturbation/reference.hpp"

namespace warpglass::fractal {

/// The table of bilinear approximations (BLA; Zhuoran, 2021) along a reference orbit. Validity radii in δ and
/// δc are kept separately, so one table serves every view of that orbit.
template <class T>
struct BlaTable {
  std::vector<BlaStep<T>> bla_steps;
  std::vector<ValidityRadius> validity_radii;
  int widest_validity_radius = exponent_of_zero;  ///< The largest validity radius in δ, as a binary exponent.
};

/// Builds the table. It is instantiated for float and double.
template <class T>
BlaTable<T> make_bla_table(const Reference& reference);

}  // namespace warpglass::fractal
