#pragma once

#include "compute/fractal/render/counts.hpp"

namespace warpglass::fractal {

inline constexpr int histogram_side = 256;

/// A histogram of the counts at a sparse grid of pixels. `edges` are the bins' lower edges.
struct HistogramCounts {
  const std::int32_t* count;
  int width;
  int height;
  const int* edges;
  int bins;
  int* tallies;
  const std::int32_t* high = nullptr;  ///< The counts' high bits, as in Counts.
  int edge_shift = 0;                  ///< The edges are in units of 2 to this power.

  WG_HOST_DEVICE void operator()(int x, int y) const {
    const auto column = (2 * std::int64_t{x} + 1) * width / (2L * histogram_side);
    const auto row = (2 * std::int64_t{y} + 1) * height / (2L * histogram_side);
    const std::int64_t value = whole_count(count, high, row * width + column) >> edge_shift;
    int bin = 0;
    while (bin + 1 < bins && edges[bin + 1] <= value) {
      ++bin;
    }
    increment_atomically(tallies[bin]);
  }
};

}  // namespace warpglass::fractal
