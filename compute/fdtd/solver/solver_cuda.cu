// The Yee update in two passes, H and then E. A thread takes four cells along z with 16-byte accesses, and a
// block takes a contiguous piece of one x plane, so neighbours come from the caches and each array is read
// once. A cell moves 36 bytes for H and 38 for E, and 16 more in each for every PML that it is in. It handles
// any grid, in place, and the single time steps that the tiled kernel leaves.

#include "compute/core/device/launch.cuh"
#include "compute/fdtd/physics/update.hpp"

namespace warpglass::fdtd {
namespace {

constexpr LaunchShape default_shape{LaunchShape::Family::line, 128};

using Quad = Pack<cells_per_thread>;

/// Loads through the read-only cache, for an array that this kernel does not write.
__device__ Quad load_constant(const float* from) {
  const float4 loaded = __ldg(reinterpret_cast<const float4*>(from));
  return {{loaded.x, loaded.y, loaded.z, loaded.w}};
}

__device__ std::size_t stored_at(const Grid& grid, Vec3i node) {
  return static_cast<std::size_t>(node.x * grid.cells.y + node.y) * grid.pitch + node.z;
}

template <bool electric>
__device__ Quad derivative(const Grid& grid, const float* array, const Quad& here, Vec3i node, int axis) {
  const Quad neighbor =
      axis == 2 ? shifted_in_row<electric>(here, array + stored_at(grid, node) - node.z, node.z, grid.cells.z)
                : load_constant(array + stored_at(grid, grid.neighbor(node, axis, electric ? -1 : 1)));
  return difference<electric>(here, neighbor);
}

template <bool electric, bool full_physics, bool plane_waves>
__global__ void __launch_bounds__(max_block_threads) update(const __grid_constant__ Solver solver) {
  const Fields& fields = solver.fields;
  const Grid& grid = fields.grid;
  const unsigned threads_in_row = grid.pitch / cells_per_thread;
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  // E goes through the planes backward, so that each pass starts with what the last left in the L2 cache.
  const int plane = static_cast<int>(electric ? gridDim.y - 1 - blockIdx.y : blockIdx.y);
  const Vec3i node{plane, static_cast<int>(thread / threads_in_row),
                   static_cast<int>(thread % threads_in_row) * cells_per_thread};
  if (node.y >= grid.cells.y) {
    return;
  }
  const std::size_t stride = fields.component_stride;
  const std::size_t here = stored_at(grid, node);
  const float* source = fields.values + (electric ? 3 : 0) * stride;
  float* target = fields.values + (electric ? 0 : 3) * stride + here;

  Quad own[3];
  Quad updated[3];
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    own[axis] = load_constant(source + axis * stride + here);
    updated[axis] = Quad::load(target + axis * stride);
  }
  MaterialPack<cells_per_thread> materials{};
  if (electric || full_physics || solver.tagged_cells.count > 0) {
    materials = MaterialPack<cells_per_thread>::load(fields.materials + here);
  }

  Derivatives<cells_per_thread> derivatives;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
#pragma unroll
    for (int which = 0; which < 2; ++which) {
      const int component = which == 0 ? next_axis(axis) : last_axis(axis);
      derivatives[axis][which] =
          derivative<electric>(grid, source + component * stride, own[component], node, axis);
    }
  }
  if constexpr (plane_waves) {
    solver.injection.add_terms<electric>(node, 0, derivatives);
  }
  HalfStep<electric, cells_per_thread, InPlace<full_physics>>(solver, node, 0, materials, {})(derivatives,
                                                                                              updated);
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    updated[axis].store(target + axis * stride);
  }
}

template <bool electric>
void launch_update(Queue& queue, const Solver& solver) {
  const Grid& grid = solver.fields.grid;
  const int threads_in_plane = grid.cells.y * (grid.pitch / cells_per_thread);
  const dim3 block(queue.choose_shape(electric ? "fdtd::update_e" : "fdtd::update_h", default_shape).x);
  constexpr std::array kernels{update<electric, false, false>, update<electric, false, true>,
                               update<electric, true, false>, update<electric, true, true>};
  launch_kernel(queue, kernels.at(solver.kernel_variant()), grid_over(threads_in_plane, grid.cells.x, block),
                block, 1.0 * threads_in_plane * grid.cells.x, solver);
}

/// All the steps are one stage, since a pair of events would cost a small grid as much as its kernel.
void advance_by_passes(Queue& queue, Solver& solver, int steps) {
  Stage stage = updating(solver, steps, steps);
  stage.bytes += 24.0 * steps * solver.fields.grid.count();
  const auto scope = queue.measure(stage);
  for (int step = 0; step < steps; ++step) {
    launch_update<false>(queue, solver);
    launch_update<true>(queue, solver);
    solver.skip(1);
  }
}

/// Returns the time steps taken, which are all but one at the least. They too are one stage.
int advance_by_tiles(Queue& queue, Solver& solver, int steps) {
  const int deepest = solver.tile_plans[0].steps;
  const bool would_leave_one = deepest > 2 && steps % deepest == 1;
  const int deep = steps / deepest - (would_leave_one ? 1 : 0);
  const int shallow = (steps - deep * deepest) / 2;
  const int taken = deep * deepest + 2 * shallow;
  const auto scope = queue.measure(updating(solver, taken, deep + shallow));
  for (int sweep = 0; sweep < shallow + deep; ++sweep) {
    const TilePlan& plan = solver.tile_plans.at(sweep < shallow ? 1 : 0);
    sweep_tiles(queue, solver, plan);
    solver.follow_sweep();
    solver.sequence_number += plan.steps;
    solver.skip(plan.steps);
  }
  return taken;
}

}  // namespace

void step_on_gpu(Queue& queue, const Solver& solver) {
  const double cells = solver.fields.grid.count();
  const double layers = pml_traffic(solver.pml_of_h);
  {
    const auto scope = queue.measure({"update H", 36 * cells + layers, flops_of_h * cells});
    launch_update<false>(queue, solver);
  }
  const auto scope =
      queue.measure({"update E", 38 * cells + layers + pole_traffic(solver.poles), flops_of_e * cells});
  launch_update<true>(queue, solver);
}

void advance_on_gpu(Queue& queue, Solver& solver, int steps) {
  if (solver.method == GpuMethod::resident) {
    advance_on_chip(queue, solver, steps);
    solver.sequence_number += steps;
    solver.skip(steps);
    return;
  }
  if (solver.method == GpuMethod::tiles && steps >= 2) {
    steps -= advance_by_tiles(queue, solver, steps);
  }
  if (steps > 0) {
    advance_by_passes(queue, solver, steps);
  }
}

}  // namespace warpglass::fdtd
