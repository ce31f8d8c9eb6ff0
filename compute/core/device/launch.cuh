#pragma once

// The GPU half of launch.hpp. In a simulation's .cu file, write `WG_GPU_BODY(Body);` for each body.

#include "compute/core/device/cuda_check.hpp"
#include "compute/core/device/launch.hpp"

namespace warpglass {

inline constexpr int warp_lanes = 32;
inline constexpr int body_block_threads = 128;

/// Launches a kernel in the queue's open stage, and records it on the timeline. `busy_threads` have work.
template <class... Parameters, class... Arguments>
void launch_kernel(Queue& queue, void (*kernel)(Parameters...), dim3 grid, dim3 block, double busy_threads,
                   const Arguments&... arguments) {
  queue.load_kernel(reinterpret_cast<const void*>(kernel));
  kernel<<<grid, block, 0, queue.stream()>>>(arguments...);
  check_cuda(cudaGetLastError(), "launching a kernel");
  queue.note_launch({.block_threads = static_cast<int>(block.x * block.y * block.z),
                     .blocks = 1.0 * grid.x * grid.y * grid.z,
                     .busy_threads = busy_threads},
                    reinterpret_cast<const void*>(kernel));
}

/// The grid of blocks that covers a picture.
inline dim3 grid_over(int width, int height, dim3 block) {
  return {divide_rounding_up<unsigned>(width, block.x), divide_rounding_up<unsigned>(height, block.y)};
}

template <class T>
__device__ T from_lane_above(T value, int distance) {
  return __shfl_down_sync(0xffffffffU, value, distance);
}

/// Reduces the threads' totals over the block and adds them atomically. Every thread must call this.
__device__ inline void add_block_totals(Totals mine, Totals* totals) {
  __shared__ double sums[max_block_threads / warp_lanes][3];
  __shared__ float peaks[max_block_threads / warp_lanes];

  for (int distance = warp_lanes / 2; distance > 0; distance /= 2) {
    mine.add({{from_lane_above(mine.sums[0], distance), from_lane_above(mine.sums[1], distance),
               from_lane_above(mine.sums[2], distance)},
              from_lane_above(mine.peak, distance)});
  }
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  if (thread % warp_lanes == 0) {
    for (int i = 0; i < 3; ++i) {
      sums[thread / warp_lanes][i] = mine.sums[i];
    }
    peaks[thread / warp_lanes] = mine.peak;
  }
  __syncthreads();
  if (thread != 0) {
    return;
  }
  for (unsigned warp = 1; warp < blockDim.x * blockDim.y / warp_lanes; ++warp) {
    mine.add({{sums[warp][0], sums[warp][1], sums[warp][2]}, peaks[warp]});
  }
  for (int i = 0; i < 3; ++i) {
    if (mine.sums[i] != 0) {
      atomicAdd(&totals->sums[i], mine.sums[i]);
    }
  }
  if (mine.peak > 0) {
    // Non-negative floats order as their bit patterns do.
    atomicMax(reinterpret_cast<int*>(&totals->peak), __float_as_int(mine.peak));
  }
}

/// A grid-stride loop: a block takes several rows of tiles when the range is taller than the grid.
template <class Body, int max_threads>
__global__ void __launch_bounds__(max_threads)
    run_body(const __grid_constant__ Body body, int width, int height, Totals* totals) {
  constexpr bool reduces = !std::is_void_v<decltype(call_at(body, 0, 0))>;
  const auto x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto rows_apart = static_cast<int>(gridDim.y * blockDim.y);
  [[maybe_unused]] Totals mine;
  for (auto y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y); x < width && y < height;
       y += rows_apart) {
    if constexpr (reduces) {
      mine.add(call_at(body, x, y));
    } else {
      call_at(body, x, y);
    }
  }
  if constexpr (reduces) {
    add_block_totals(mine, totals + (blockIdx.y * gridDim.x + blockIdx.x) % copies_of_totals);
  }
}

template <class Body>
void launch_on_gpu(Queue& queue, Extent extent, const Body& body, Totals* totals) {
  // Warps of 16 by 2 keep neighbouring pixels together, and still write whole 32-byte sectors.
  constexpr int tile_width = 16;
  // Bounds the atomic additions of a reduction, and stays under CUDA's limit on a grid's height.
  constexpr int max_rows = 4096;

  constexpr bool is_line = std::is_invocable_v<Body, int>;
  LaunchShape shape{LaunchShape::Family::line, body_block_threads};
  if (is_line) {
    shape = queue.choose_shape(kernel_name<Body>(), shape);
  } else if (extent.height > 1) {
    shape = queue.choose_shape(kernel_name<Body>(),
                               {LaunchShape::Family::tile, tile_width, body_block_threads / tile_width});
  }
  const dim3 block(shape.x, shape.y);
  dim3 grid = grid_over(extent.width, extent.height, block);
  grid.y = min<unsigned>(grid.y, max_rows / block.y);

  // nvcc budgets registers by the launch bound, and the larger bound slows the default block by several
  // percent.
  const auto kernel = shape.x * shape.y <= body_block_threads ? run_body<Body, body_block_threads>
                                                              : run_body<Body, max_block_threads>;
  launch_kernel(queue, kernel, grid, block, 1.0 * extent.width * min(extent.height, max_rows), body,
                extent.width, extent.height, totals);
}

}  // namespace warpglass

#define WG_GPU_BODY(...)                                                                           \
  template void warpglass::launch_on_gpu(warpglass::Queue&, warpglass::Extent, const __VA_ARGS__&, \
                                         warpglass::Totals*)
