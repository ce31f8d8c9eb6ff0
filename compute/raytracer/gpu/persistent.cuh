#pragma once

#include "compute/core/device/launch.cuh"

namespace warpglass::raytracer {

inline constexpr int block_threads = 128;
inline constexpr unsigned all_lanes = 0xffffffffU;

/// A warp's share of a global work counter. Atomics on one address manage only about a billion additions a
/// second, so a warp takes several refills' worth at once.
class WorkQueue {
 public:
  __device__ WorkQueue(int* counter, int count) : counter_(counter), count_(count) {}

  __device__ bool has_more() const { return next_ < count_; }

  /// Every lane must call this. Those in `takers` get consecutive work items, or the count if too few are
  /// left.
  __device__ int take(unsigned takers) {
    constexpr int at_once = warp_lanes;
    const unsigned lane = threadIdx.x % warp_lanes;
    const int rank = __popc(takers & ((1U << lane) - 1));
    const int left = -next_ & (at_once - 1);
    int number = next_ + rank;
    next_ += __popc(takers);
    if (__popc(takers) > left) {
      const int fresh = __shfl_sync(all_lanes, lane == 0 ? atomicAdd(counter_, at_once) : 0, 0);
      number = rank < left ? number : fresh + rank - left;
      next_ = fresh + __popc(takers) - left;
    }
    return min(number, count_);
  }

 private:
  int* counter_;
  int count_;
  int next_ = 0;
};

/// Launches a thread for each item or, if they are `persistent`, no more threads than can be resident.
template <class... Parameters, class... Arguments>
void launch_for(Queue& queue, void (*kernel)(Parameters...), int items, bool persistent,
                const Arguments&... arguments) {
  int blocks = divide_rounding_up(items, block_threads);
  if (persistent) {
    int resident = 0;
    check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, block_threads, 0),
               "asking about occupancy");
    blocks = min(blocks, resident * gpu_info().multiprocessors);
  }
  launch_kernel(queue, kernel, blocks, block_threads, min(items, blocks * block_threads), arguments...);
}

}  // namespace warpglass::raytracer
