// Resident warps take tiles of 8 by 4 pixels from one counter, and keep each pixel in registers until it is
// done. A step is 10 multiply-adds and one load of the reference, which the L1 cache serves. A warp takes
// its next tile whole: lanes that refill singly fall out of step with the reference, which is slower.

#include "compute/core/launch.cuh"
#include "compute/fractal/deep/solver.hpp"

namespace warpglass::fractal {
namespace {

constexpr int block_threads = 128;
constexpr int blocks_per_multiprocessor = 6;
constexpr unsigned all_lanes = 0xffffffffU;

/// About 20 ms.
constexpr long long cycles_in_a_slice = 35'000'000;

template <class T, class L>
__global__ void __launch_bounds__(block_threads, blocks_per_multiprocessor)
    perturb_pixels(const __grid_constant__ Course<T> course, Track<T>* tracks, Tally* tally) {
  const long long deadline = clock64() + cycles_in_a_slice;
  const unsigned lane = threadIdx.x % warp_lanes;
  const auto slots = static_cast<unsigned long long>(course.tiles()) * tile_pixels;
  Track<T>& parked = tracks[blockIdx.x * block_threads + threadIdx.x];
  Track<T> track{};
  if (parked.busy) {
    track = parked;
    parked.busy = false;
  }

  Pacer<T, L> pacer(course);
  do {
    const unsigned idle = __ballot_sync(all_lanes, !track.busy);
    if (idle == all_lanes) {
      unsigned long long first = 0;
      if (lane == 0) {
        first = atomicAdd(&tally->slots_taken, static_cast<unsigned long long>(warp_lanes));
      }
      first = __shfl_sync(all_lanes, first, 0);
      if (first >= slots) {
        break;
      }
      pacer.start(track, static_cast<std::int64_t>(first + lane));
    }
    if (track.busy) {
      pacer.do_round(track);
    }
  } while (__all_sync(all_lanes, clock64() < deadline));

  if (track.busy) {
    parked = track;
  }
  unsigned long long pixels_done = pacer.pixels_done;
  unsigned long long flops = pacer.flops;
  for (int distance = warp_lanes / 2; distance > 0; distance /= 2) {
    pixels_done += from_lane_above(pixels_done, distance);
    flops += from_lane_above(flops, distance);
  }
  if (lane == 0) {
    atomicAdd(&tally->pixels_done, pixels_done);
    atomicAdd(&tally->flops, flops);
  }
}

}  // namespace

int tracks_on_gpu() {
  return gpu_info().multiprocessors * blocks_per_multiprocessor * block_threads;
}

template <class T>
void perturb_on_gpu(Queue& queue, const Course<T>& course, Track<T>* tracks, int track_count, Tally* tally) {
  const auto kernel = course.law == Law{} ? perturb_pixels<T, Quadratic> : perturb_pixels<T, Law>;
  launch_kernel(queue, kernel, dim3(track_count / block_threads), dim3(block_threads),
                lesser<double>(track_count, 1.0 * course.width * course.rows), course, tracks, tally);
}

template void perturb_on_gpu(Queue&, const Course<float>&, Track<float>*, int, Tally*);
template void perturb_on_gpu(Queue&, const Course<double>&, Track<double>*, int, Tally*);

}  // namespace warpglass::fractal
