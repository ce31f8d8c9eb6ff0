#pragma once

#include "compute/core/device/launch.hpp"
#include "compute/fractal/color/shading.hpp"
#include "compute/fractal/direct/escape.hpp"
#include "compute/fractal/render/histogram.hpp"

namespace warpglass::fractal {

void iterate_on_gpu(Queue& queue, const Plane& plane, Region region, Counts counts);

/// The state of a region's long orbits between launches.
struct ParkedOrbits {
  Complex<double>* values;  ///< z for each pixel of the region. A float's value fits exactly.
  int* undecided;           ///< Counts the orbits that the launch leaves unfinished.
  int from;                 ///< The iteration that they have reached, or 0 to start them.
  int until;
};

void continue_on_gpu(Queue& queue, const Plane& plane, Region region, Counts counts, ParkedOrbits orbits);

/// The kernel name under which the iteration's launch shape is tuned.
inline const char* iteration_kernel(const Plane& plane) {
  return plane.needs_double ? "fractal::iterate<double>" : "fractal::iterate<float>";
}

/// Sums the iterations that were run at a sparse grid of a region's pixels.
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

/// Runs the stage "iterate", on either back end. Its flops are left for `count_iterations`.
void iterate_region(Queue& queue, const Plane& plane, Region region, Counts counts);

/// Runs part of the iterations, on a GPU. An unfinished pixel's count is `pending_count`.
void continue_region(Queue& queue, const Plane& plane, Region region, Counts counts, ParkedOrbits orbits);

/// Estimates the iterations that were run for a region, from up to 128×128 of its pixels.
double count_iterations(Queue& queue, const Plane& plane, Region region, Counts counts);

inline constexpr double bytes_per_pixel = sizeof(std::int32_t) + sizeof(float);

}  // namespace warpglass::fractal
