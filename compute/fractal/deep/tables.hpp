#pragma once

// What pixels read of a reference orbit.

#include <array>

#include "compute/fractal/scaled.hpp"

namespace warpglass::fractal {

/// Beyond this |z|², an orbit is finished without its reference.
inline constexpr double leaving_norm = 16;

/// Each part has its own exponent, because beside an axis the Burning Ship folds on the smaller one.
template <class T>
struct WidePoint {
  Scaled<T> re;
  Scaled<T> im;
  Scaled<T> margin;  ///< |Z|² less the squared escape radius, or less `leaving_norm` if that is smaller.
};

/// How one orbit in the table ends.
struct LegEnd {
  int last = -1;
  int again = -1;  ///< An earlier point that equals the last, or −1 if a pixel must rebase there.
};

/// The orbit of 0 comes first. A Julia set's table goes on with the orbit of the view's centre.
struct Legs {
  LegEnd critical;
  LegEnd center;

  WG_HOST_DEVICE LegEnd around(int point) const { return point <= critical.last ? critical : center; }
};

/// Many iterations at once, while they are linear: δ ← aδ + b·δc.
template <class T>
struct Skip {
  Scaled<Matrix<T>> a;
  Scaled<Matrix<T>> b;
};

/// The highest binary orders of δ and δc for which a skip holds.
struct alignas(8) Reach {
  int delta = std::numeric_limits<int>::min();
  int c = std::numeric_limits<int>::min();
};

/// Block i of the orbit starts at point 1 + 4i. Its skip of level l spans 2ˡ blocks, or to the leg's end.
inline constexpr int points_in_a_block = 4;

/// The skips form a binary tree, stored in order.
WG_HOST_DEVICE inline int skip_index(int block, int level) {
  return 2 * block + (1 << level) - 1;
}

}  // namespace warpglass::fractal
