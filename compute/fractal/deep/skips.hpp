#pragma once

#include <vector>

#include "compute/fractal/deep/reference.hpp"

namespace warpglass::fractal {

/// The bilinear approximations along a reference orbit. Their reaches in δ and δc are kept apart, so one
/// table serves every view of that orbit.
template <class T>
struct SkipTable {
  std::vector<Skip<T>> skips;
  std::vector<Reach> reaches;
  int widest_reach = exponent_of_zero;  ///< In δ.
};

/// For float and double.
template <class T>
SkipTable<T> make_skips(const Reference& reference);

}  // namespace warpglass::fractal
