// The whole conjugate-gradient solve is one cooperative kernel, with two grid barriers an iteration and no
// trip to the host. Where each vertex can have a thread of its own (67,584 of them on an H100), its row of
// 408 bytes stays in shared memory and its vectors in registers, and an iteration moves only the 16 bytes a
// vertex that its neighbours read. Larger meshes stream their rows from memory.

#include <cooperative_groups.h>

#include "compute/cloth/kernels.hpp"
#include "compute/cloth/scenery.hpp"
#include "compute/core/launch.cuh"

namespace warpglass::cloth {
namespace {

constexpr int most_threads = 512;

/// Every lane gets the total.
__device__ DotProducts warp_total(DotProducts sums) {
  for (int distance = warp_lanes / 2; distance > 0; distance /= 2) {
    sums.residual += __shfl_xor_sync(0xffffffffU, sums.residual, distance);
    sums.curvature += __shfl_xor_sync(0xffffffffU, sums.curvature, distance);
  }
  return sums;
}

__device__ DotProducts warp_total_of(const DotProducts* parts, unsigned count) {
  DotProducts sums;
  for (unsigned i = threadIdx.x % warp_lanes; i < count; i += warp_lanes) {
    sums.residual += parts[i].residual;
    sums.curvature += parts[i].curvature;
  }
  return warp_total(sums);
}

__device__ void wait_for_grid() {
  if (gridDim.x == 1) {
    __syncthreads();
  } else {
    cooperative_groups::this_grid().sync();
  }
}

/// Every block adds the same numbers in the same order, so all agree on when to stop.
__device__ DotProducts grid_total(DotProducts mine, DotProducts* by_block) {
  __shared__ double2 storage[most_threads / warp_lanes + 1];
  auto* const by_warp = reinterpret_cast<DotProducts*>(storage);
  DotProducts& total = by_warp[most_threads / warp_lanes];
  const bool first_warp = threadIdx.x < warp_lanes;

  mine = warp_total(mine);
  if (threadIdx.x % warp_lanes == 0) {
    by_warp[threadIdx.x / warp_lanes] = mine;
  }
  __syncthreads();
  if (first_warp) {
    mine = warp_total_of(by_warp, blockDim.x / warp_lanes);
  }
  if (gridDim.x > 1) {
    if (threadIdx.x == 0) {
      by_block[blockIdx.x] = mine;
    }
    wait_for_grid();
    if (first_warp) {
      mine = warp_total_of(by_block, gridDim.x);
    }
  }
  if (threadIdx.x == 0) {
    total = mine;
  }
  __syncthreads();
  return total;
}

template <bool resident>
__global__ void __launch_bounds__(most_threads, 1) solve(const __grid_constant__ LinearSystem system) {
  extern __shared__ float resident_rows[];
  const auto thread = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);

  // With a constant group size, a word's place is a constant offset.
  const auto stored_row = [&](int i) { return Row::in(system.words, i, rows_together_on_gpu); };
  const Row own_row = Row::in(resident_rows, threadIdx.x, rows_together_on_gpu);
  Iterate own;
  if (resident && thread < system.vertices) {
    for (int word = 0; word < Row::words; ++word) {
      own_row.word(word) = stored_row(thread).word(word);
    }
  }
  const auto for_my_vertices = [&](const auto& visit) {
    if constexpr (resident) {
      if (thread < system.vertices) {
        visit(thread, own_row, own);
      }
    } else {
      for (int i = thread; i < system.vertices; i += static_cast<int>(gridDim.x * blockDim.x)) {
        // Through registers, or each store would hold up the loads that it might alias.
        own = system.iterates[i];
        visit(i, stored_row(i), own);
        system.iterates[i] = own;
      }
    }
  };

  for_my_vertices([&](int i, const Row& row, Iterate& iterate) {
    iterate.start(row, system.values[i]);
    system.shared[i] = {iterate.preconditioned};
  });
  StepSizes sizes;
  for (;;) {
    wait_for_grid();
    DotProducts sums;
    for_my_vertices(
        [&](int, const Row& row, Iterate& iterate) { iterate.multiply(row, system.shared, sums); });
    if (!sizes.update(grid_total(sums, system.partial_sums), system)) {
      break;
    }
    for_my_vertices([&, step = sizes.step()](int i, const Row& row, Iterate& iterate) {
      iterate.descend(row, step, sizes.carry());
      system.shared[i] = {iterate.preconditioned};
    });
  }

  for_my_vertices([&](int i, const Row&, Iterate& iterate) { system.values[i] = iterate.solution; });
  if (thread == 0) {
    sizes.report(*system.counts);
  }
}

/// The most threads whose rows fit in one block's shared memory.
int most_resident_threads() {
  static const int threads = [] {
    constexpr int bytes_for_sums = 1024;
    int bytes = 0;
    check_cuda(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu_info().number),
               "asking about shared memory");
    bytes -= bytes_for_sums;
    check_cuda(cudaFuncSetAttribute(solve<true>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
               "reserving shared memory");
    return lesser(most_threads,
                  bytes / static_cast<int>(sizeof(float) * Row::words) / warp_lanes * warp_lanes);
  }();
  return threads;
}

}  // namespace

void solve_on_gpu(Queue& queue, const LinearSystem& system) {
  // A mesh that fits in one block needs no grid barrier. Otherwise it is spread over all multiprocessors.
  constexpr int fewest_threads = 128;
  const int processors = gpu_info().multiprocessors;
  const int wanted = system.vertices <= most_resident_threads()
                         ? system.vertices
                         : greater(fewest_threads, divide_rounding_up(system.vertices, processors));
  const int rounded = divide_rounding_up(wanted, warp_lanes) * warp_lanes;
  const bool resident = rounded <= most_resident_threads();
  const int threads = lesser(rounded, most_threads);
  const int blocks = lesser(processors, divide_rounding_up(system.vertices, threads));

  LinearSystem argument = system;
  void* arguments[] = {&argument};
  const auto* kernel = reinterpret_cast<const void*>(resident ? solve<true> : solve<false>);
  const int shared_bytes = resident ? static_cast<int>(sizeof(float)) * Row::words * threads : 0;
  queue.load_kernel(kernel);
  check_cuda(cudaLaunchCooperativeKernel(kernel, blocks, threads, arguments, shared_bytes, queue.stream()),
             "launching the cloth solver");
  queue.note_launch({.block_threads = threads,
                     .blocks = 1.0 * blocks,
                     .busy_threads = 1.0 * lesser(system.vertices, blocks * threads),
                     .shared_bytes = shared_bytes},
                    kernel);
}

}  // namespace warpglass::cloth

WG_GPU_BODY(warpglass::cloth::EvaluateTriangles);
WG_GPU_BODY(warpglass::cloth::AssembleRows);
WG_GPU_BODY(warpglass::cloth::MoveVertices);
WG_GPU_BODY(warpglass::cloth::VertexEnergy);
WG_GPU_BODY(warpglass::cloth::SumPositions);
WG_GPU_BODY(warpglass::cloth::WriteVertices);
WG_GPU_BODY(warpglass::cloth::PickTriangle);
