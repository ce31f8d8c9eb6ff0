// Perturbation on the GPU. Persistent warps take tiles of 8 by 4 pixels from one counter, and keep each pixel
// in registers until it is done. An iteration is 10 FMAs and one load of the reference, which L1 serves. A
// warp refills all its lanes together: lanes that refill singly read different parts of the reference, which
// is slower.

#include "compute/core/device/launch.cuh"
#include "compute/fractal/perturbation/solver.hpp"

namespace warpglass::fractal {
namespace {

constexpr int block_threads = 128;
constexpr int blocks_per_multiprocessor = 6;
constexpr unsigned all_lanes = 0xffffffffU;

/// About 20 ms.
constexpr long long cycles_in_a_slice = 35'000'000;

template <class T, class L>
__global__ void __launch_bounds__(block_threads, blocks_per_multiprocessor)
    perturb_pixels(const __grid_constant__ LayerParameters<T> parameters, PixelOrbit<T>* pixel_orbits,
                   LayerProgress* progress) {
  const long long deadline = clock64() + cycles_in_a_slice;
  const unsigned lane = threadIdx.x % warp_lanes;
  const auto slots = static_cast<unsigned long long>(parameters.tiles()) * tile_pixels;
  PixelOrbit<T>& parked = pixel_orbits[blockIdx.x * block_threads + threadIdx.x];
  PixelOrbit<T> pixel_orbit{};
  if (parked.busy) {
    pixel_orbit = parked;
    parked.busy = false;
  }

  OrbitStepper<T, L> stepper(parameters);
  do {
    const unsigned idle = __ballot_sync(all_lanes, !pixel_orbit.busy);
    if (idle == all_lanes) {
      unsigned long long first = 0;
      if (lane == 0) {
        first = atomicAdd(&progress->slots_taken, static_cast<unsigned long long>(warp_lanes));
      }
      first = __shfl_sync(all_lanes, first, 0);
      if (first >= slots) {
        break;
      }
      stepper.start(pixel_orbit, static_cast<std::int64_t>(first + lane));
    }
    if (pixel_orbit.busy) {
      stepper.do_round(pixel_orbit);
    }
  } while (__all_sync(all_lanes, clock64() < deadline));

  if (pixel_orbit.busy) {
    parked = pixel_orbit;
  }
  unsigned long long pixels_done = stepper.pixels_done;
  unsigned long long flops = stepper.flops;
  for (int distance = warp_lanes / 2; distance > 0; distance /= 2) {
    pixels_done += from_lane_above(pixels_done, distance);
    flops += from_lane_above(flops, distance);
  }
  if (lane == 0) {
    atomicAdd(&progress->pixels_done, pixels_done);
    atomicAdd(&progress->flops, flops);
  }
}

}  // namespace

int orbits_on_gpu() {
  return gpu_info().multiprocessors * blocks_per_multiprocessor * block_threads;
}

template <class T>
void perturb_on_gpu(Queue& queue, const LayerParameters<T>& parameters, PixelOrbit<T>* pixel_orbits,
                    int orbit_count, LayerProgress* progress) {
  const auto kernel =
      parameters.law == FormulaSpec{} ? perturb_pixels<T, Quadratic> : perturb_pixels<T, FormulaSpec>;
  launch_kernel(queue, kernel, dim3(orbit_count / block_threads), dim3(block_threads),
                min<double>(orbit_count, 1.0 * parameters.width * parameters.rows), parameters, pixel_orbits,
                progress);
}

template void perturb_on_gpu(Queue&, const LayerParameters<float>&, PixelOrbit<float>*, int, LayerProgress*);
template void perturb_on_gpu(Queue&, const LayerParameters<double>&, PixelOrbit<double>*, int,
                             LayerProgress*);

}  // namespace warpglass::fractal
