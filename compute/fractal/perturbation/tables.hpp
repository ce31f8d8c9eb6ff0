#pragma once

// The reference orbit and its BLA table, as the pixels read them.

#include <array>

#include "compute/fractal/math/scaled.hpp"

namespace warpglass::fractal {

/// Beyond this |z|², an orbit is finished without its reference.
inline constexpr double leaving_norm = 16;

/// A reference point. Each part has its own exponent, because beside an axis the Burning Ship folds on the
/// smaller one.
template <class T>
struct FloatExpPoint {
  Scaled<T> re;
  Scaled<T> im;
  Scaled<T> margin;  ///< |Z|² less the squared escape radius, or less `leaving_norm` if that is smaller.
};

/// How one reference orbit in the table ends.
struct OrbitEnd {
  int last = -1;
  /// An earlier point that equals the last, for a periodic orbit, or −1 if a pixel must rebase there.
  int again = -1;
};

/// The table's orbits. The critical orbit, of 0, comes first. A Julia set's table continues with the orbit of
/// the view's centre.
struct ReferenceOrbits {
  OrbitEnd critical;
  OrbitEnd center;

  WG_HOST_DEVICE OrbitEnd around(int point) const { return point <= critical.last ? critical : center; }
};

/// A bilinear approximation of many iterations: δ ← aδ + b·δc.
template <class T>
struct BlaStep {
  Scaled<Matrix<T>> a;
  Scaled<Matrix<T>> b;
};

/// The largest binary exponents of δ and δc for which a BLA step is valid.
struct alignas(8) ValidityRadius {
  int delta = std::numeric_limits<int>::min();
  int c = std::numeric_limits<int>::min();
};

/// Block i of the orbit starts at point 1 + 4i. Its BLA step of level l spans 2ˡ blocks, or to the orbit's
/// end.
inline constexpr int points_in_a_block = 4;

/// The BLA steps form a binary tree, stored in in-order.
WG_HOST_DEVICE inline int bla_index(int block, int level) {
  return 2 * block + (1 << level) - 1;
}

}  // namespace warpglass::fractal
