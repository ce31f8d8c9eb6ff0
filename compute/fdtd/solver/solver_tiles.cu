// The Yee update with 3.5D blocking (Nguyen and others, 2010): three time steps for one trip through
// memory, which moves 50 bytes a cell before the tiles' overlap.
//
// A block holds a tile of the y-z plane and marches along x, with each time step one plane behind the last.
// Neighbours along x are in registers, and the others come through shared memory. Each step invalidates one
// more cell at the tile's rim, so tiles overlap. The next plane is prefetched by asynchronous copies.
//
// The fields are not kept twice. A sweep writes them some planes lower in the same arrays, behind what is
// still to be read, and the next sweep goes the other way.

#include "compute/core/device/large_blocks.cuh"
#include "compute/fdtd/solver/tile_march.cuh"

namespace warpglass::fdtd {
namespace {

/// Whether a block's cells may have any poles. The threads of a row share out its planes.
__device__ bool meets_poles(const Solver& solver, const TilePlan& plan, const TilePosition& at) {
  const Vec3i cells = solver.fields.grid.cells;
  const int low =
      plan.z.periodic ? 0 : cells_per_thread * plan.z.start(at.block % plan.tiles() % plan.z.tiles());
  const int high = plan.z.periodic ? cells.z : low + cells_per_thread * plan.z.width;
  bool found = false;
  for (int plane = at.first - plan.steps + at.lane; plane < at.end + plan.steps; plane += plan.z.width) {
    for (const PoleRow* rows : {solver.poles.rows, solver.face_poles.rows}) {
      const PoleRow row =
          rows != nullptr ? rows[(plane + cells.x) % cells.x * cells.y + at.y.place] : PoleRow{};
      found |= row.first < high && row.end > low;
    }
  }
  return __syncthreads_or(found ? 1 : 0) != 0;
}

/// The shuffle tells the compiler that the block's number is the same for a whole warp. It also keeps one
/// kind of march from sharing values with another, which would spill registers.
template <class March>
__device__ __forceinline__ void run_march(const Solver& solver, const TilePlan& plan, int block,
                                          int (&records_taken)[2]) {
  const TilePosition at(solver, plan, __shfl_sync(~0U, block, 0));
  March march(solver, plan, at);
  march.take_records(at, records_taken);
  march.run();
}

/// The mailboxes hold a counter that numbers the blocks as they start, and then for each block the last sweep
/// that it has finished. A block waits only for some that started before it, so it cannot deadlock.
template <int steps, bool graded, bool dispersive>
__global__ void __launch_bounds__(max_tile_threads, 1)
    march_tile(const __grid_constant__ Solver solver, const __grid_constant__ TilePlan plan) {
  __shared__ int ticket;
  __shared__ int records_taken[2];
  const int thread = static_cast<int>(threadIdx.x);
  auto* const counter = static_cast<unsigned*>(solver.mailboxes);
  volatile unsigned* const finished = counter + 1;
  const unsigned sweep = solver.sequence_number + 1;
  if (thread == 0) {
    ticket = static_cast<int>(atomicInc(counter, gridDim.x - 1));
    records_taken[0] = records_taken[1] = 0;
  }
  for (int i = thread; i < plan.records_start(); i += plan.threads()) {
    tile_storage[i] = {};
  }
  __syncthreads();
  const int block = ticket;

  // Those before this window have finished too, since the blocks in it waited for them.
  for (int earlier = block - plan.lag - thread; earlier > max(-1, block - 2 * plan.lag);
       earlier -= plan.threads()) {
    while (finished[earlier] != sweep) {
    }
  }
  if (dispersive && meets_poles(solver, plan, {solver, plan, block})) {
    run_march<March<steps, graded, dispersive>>(solver, plan, block, records_taken);
  } else {
    run_march<March<steps, graded, false>>(solver, plan, block, records_taken);
  }

  __syncthreads();
  if (thread == 0) {
    __threadfence();
    finished[block] = sweep;
  }
}

template <int steps>
auto kernel_for(const Solver& solver) {
  constexpr std::array kernels{march_tile<steps, false, false>, march_tile<steps, false, true>,
                               march_tile<steps, true, false>, march_tile<steps, true, true>};
  return kernels.at((solver.is_graded() ? 2 : 0) + (solver.has_poles() ? 1 : 0));
}

}  // namespace

GpuLimits gpu_limits() {
  return {multiprocessors(), static_cast<int>(max_shared_bytes()),
          device_attribute<cudaDevAttrL2CacheSize>()};
}

void sweep_tiles(Queue& queue, const Solver& solver, const TilePlan& plan) {
  const auto kernel = plan.steps == 2 ? kernel_for<2>(solver) : kernel_for<max_tile_steps>(solver);
  allow_shared_memory(queue, kernel, plan.shared_bytes());
  kernel<<<plan.blocks(), plan.threads(), plan.shared_bytes(), queue.stream()>>>(solver, plan);
  note_shared_launch(queue, kernel, plan.blocks(), plan.threads(), plan.shared_bytes());
}

}  // namespace warpglass::fdtd
