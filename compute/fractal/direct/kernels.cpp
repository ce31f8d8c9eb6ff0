#include "compute/fractal/direct/kernels.hpp"

namespace warpglass::fractal {

namespace {

Stage iterating(const Plane& plane, Region region) {
  return {.name = "iterate",
          .bytes = bytes_per_pixel * static_cast<double>(region.pixels()),
          .double_share = plane.needs_double ? 1.0 : 0.0};
}

}  // namespace

void continue_region(Queue& queue, const Plane& plane, Region region, Counts counts, ParkedOrbits orbits) {
  const auto scope = queue.measure(iterating(plane, region));
  if constexpr (built_with_cuda) {
    continue_on_gpu(queue, plane, region, counts, orbits);
  }
}

void iterate_region(Queue& queue, const Plane& plane, Region region, Counts counts) {
  const auto scope = queue.measure(iterating(plane, region));
  if constexpr (built_with_cuda) {
    if (queue.on_gpu()) {
      iterate_on_gpu(queue, plane, region, counts);
      return;
    }
  }
  iterate_on_cpu(plane, region, counts, queue.choose_shape(iteration_kernel(plane), {}).x);
}

double count_iterations(Queue& queue, const Plane& plane, Region region, Counts counts) {
  constexpr int side = 128;
  const Extent lattice{std::min(region.width, side), std::min(region.height, side), side * side};
  const auto samples = static_cast<double>(lattice.count());
  const Totals totals = reduce(queue, {"count work", bytes_per_pixel * samples, samples}, lattice,
                               SumIterations{counts, plane.width, plane.max_iterations, region, lattice});
  return totals.sums[0] * static_cast<double>(region.pixels()) / samples;
}

}  // namespace warpglass::fractal
