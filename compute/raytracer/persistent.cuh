#pragma once

#include "compute/core/launch.cuh"

namespace warpglass::raytracer {

inline constexpr int block_threads = 128;
inline constexpr unsigned all_lanes = 0xffffffffU;

/// Every lane calls this. Those in `takers` get consecutive numbers from a counter.
__device__ inline int take_numbers(int* counter, unsigned takers) {
  const unsigned lane = threadIdx.x % warp_lanes;
  const int first = __shfl_sync(all_lanes, lane == 0 ? atomicAdd(counter, __popc(takers)) : 0, 0);
  return first + __popc(takers & ((1U << lane) - 1));
}

/// A thread for each item or, if they are `persistent`, no more threads than the GPU holds at once.
template <class... Parameters, class... Arguments>
void launch_for(Queue& queue, void (*kernel)(Parameters...), int items, bool persistent,
                const Arguments&... arguments) {
  int blocks = divide_rounding_up(items, block_threads);
  if (persistent) {
    int resident = 0;
    check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, block_threads, 0),
               "asking about occupancy");
    blocks = lesser(blocks, resident * gpu_info().multiprocessors);
  }
  launch_kernel(queue, kernel, blocks, block_threads, lesser(items, blocks * block_threads), arguments...);
}

}  // namespace warpglass::raytracer
