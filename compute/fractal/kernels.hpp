#pragma once

#include "compute/core/frame.hpp"
#include "compute/core/launch.hpp"
#include "compute/fractal/escape.hpp"

namespace warpglass::fractal {

void iterate_on_gpu(Queue& queue, const Plane& plane, Region region, Counts counts);

/// The name under which the iteration is tuned.
inline const char* iteration_kernel(const Plane& plane) {
  return plane.needs_double ? "fractal::iterate<double>" : "fractal::iterate<float>";
}

/// The iterations that were run at a lattice of a region's pixels.
struct SumIterations {
  Counts counts;
  int row_length;
  int max_iterations;
  Region region;
  Extent lattice;

  WG_HOST_DEVICE Totals operator()(int x, int y) const {
    const auto column = region.left + (2 * std::int64_t{x} + 1) * region.width / (2L * lattice.width);
    const auto row = region.top + (2 * std::int64_t{y} + 1) * region.height / (2L * lattice.height);
    const std::int32_t count = counts.count[row * row_length + column];
    return {{count < max_iterations ? static_cast<double>(count) : counts.offset[row * row_length + column]}};
  }
};

/// The stage "iterate", on either back end. Its flops are left for `count_iterations`.
void iterate_region(Queue& queue, const Plane& plane, Region region, Counts counts);

/// Estimates the iterations that were run for a region, from up to 128×128 of its pixels.
double count_iterations(Queue& queue, const Plane& plane, Region region, Counts counts);

inline constexpr double bytes_per_pixel = sizeof(std::int32_t) + sizeof(float);
inline constexpr int palette_size = 1024;

struct Coloring {
  bool smooth = true;
  float density = 1;
  float offset = 0;
  Rgba interior;
};

struct ColorPixels {
  Counts counts;
  int max_iterations;
  Coloring coloring;
  const Rgba* palette;
  PictureTarget target;

  WG_HOST_DEVICE void operator()(int x, int y) const {
    const std::size_t pixel = static_cast<std::size_t>(y) * target.width + x;
    const std::int32_t count = counts.count[pixel];
    if (count >= max_iterations) {
      target.put(x, y, coloring.interior);
      return;
    }
    // The square root widens the bands near the set, where the counts climb fastest.
    constexpr float mean_offset = -2;
    const float time = static_cast<float>(count) + (coloring.smooth ? counts.offset[pixel] - mean_offset : 0);
    const float phase = 0.1F * coloring.density * std::sqrt(greater(time, 0.0F)) + coloring.offset;
    target.put(x, y, palette[static_cast<int>((phase - std::floor(phase)) * palette_size) % palette_size]);
  }
};

inline constexpr int histogram_side = 256;

/// Counts the escape times of a lattice of pixels, in bins that `edges` begin.
struct TallyCounts {
  const std::int32_t* count;
  int width;
  int height;
  const int* edges;
  int bins;
  int* tallies;

  WG_HOST_DEVICE void operator()(int x, int y) const {
    const auto column = (2 * std::int64_t{x} + 1) * width / (2L * histogram_side);
    const auto row = (2 * std::int64_t{y} + 1) * height / (2L * histogram_side);
    const std::int32_t value = count[row * width + column];
    int bin = 0;
    while (bin + 1 < bins && edges[bin + 1] <= value) {
      ++bin;
    }
    increment_atomically(tallies[bin]);
  }
};

}  // namespace warpglass::fractal
