// Two passes, H and then E. A thread takes four cells along z with 16-byte accesses, and a block takes a
// contiguous piece of one x plane, so the neighbours come from the caches and each array is read once.
// A cell moves 36 bytes for H and 38 for E, and 16 more in each for every absorbing layer that it is in.

#include "compute/core/launch.cuh"
#include "compute/fdtd/kernels.hpp"

namespace warpglass::fdtd {
namespace {

constexpr LaunchShape usual_shape{LaunchShape::Family::line, 128};

struct alignas(16) Quad {
  float lanes[cells_per_thread];

  __device__ float& operator[](int lane) { return lanes[lane]; }
  __device__ float operator[](int lane) const { return lanes[lane]; }
};

struct alignas(8) QuadMaterials {
  MaterialIndex lanes[cells_per_thread];
};

/// For an array that this kernel does not write.
__device__ Quad load_constant(const float* from) {
  const float4 loaded = __ldg(reinterpret_cast<const float4*>(from));
  return {{loaded.x, loaded.y, loaded.z, loaded.w}};
}

__device__ Quad& quad_at(float* place) {
  return *reinterpret_cast<Quad*>(place);
}

/// H differences E forward, and E differences H backward.
template <bool electric>
__device__ Quad difference(const Quad& here, const Quad& neighbor) {
  Quad result;
#pragma unroll
  for (int lane = 0; lane < cells_per_thread; ++lane) {
    result[lane] = electric ? here[lane] - neighbor[lane] : neighbor[lane] - here[lane];
  }
  return result;
}

/// Each lane's neighbour along z. The last cell of a row, which wraps, may be in any lane.
template <bool electric>
__device__ Quad shifted_along_z(const Quad& here, const float* row, int z, int length) {
  if constexpr (electric) {
    return {{__ldg(row + (z == 0 ? length : z) - 1), here[0], here[1], here[2]}};
  } else {
    const float beyond = __ldg(row + (z + cells_per_thread >= length ? 0 : z + cells_per_thread));
    return {{z + 1 == length ? beyond : here[1], z + 2 == length ? beyond : here[2],
             z + 3 == length ? beyond : here[3], beyond}};
  }
}

template <bool electric>
__device__ Quad derivative(const Grid& grid, const float* array, const Quad& here, Vec3i node, int axis) {
  const Quad neighbor =
      axis == 2 ? shifted_along_z<electric>(here, array + grid.index(node) - node.z, node.z, grid.cells.z)
                : load_constant(array + grid.index(grid.neighbor(node, axis, electric ? -1 : 1)));
  return difference<electric>(here, neighbor);
}

template <int axis>
__device__ void absorb(const Layers& layers, Vec3i node, Quad (&derivatives)[2]) {
  if (!layers.hold(node[axis])) {
    return;
  }
  Quad decay;
  Quad weight;
  if constexpr (axis == 2) {
    decay = load_constant(layers.decay + node.z);
    weight = load_constant(layers.weight + node.z);
  } else {
    const float same_decay = __ldg(layers.decay + node[axis]);
    const float same_weight = __ldg(layers.weight + node[axis]);
    decay = {{same_decay, same_decay, same_decay, same_decay}};
    weight = {{same_weight, same_weight, same_weight, same_weight}};
  }

  float* const first = layers.memory + layers.index(node, axis);
  float* const second = first + layers.volume();
  Quad memory[2]{quad_at(first), quad_at(second)};
#pragma unroll
  for (int lane = 0; lane < cells_per_thread; ++lane) {
    derivatives[0][lane] += convolve(memory[0][lane], derivatives[0][lane], decay[lane], weight[lane]);
    derivatives[1][lane] += convolve(memory[1][lane], derivatives[1][lane], decay[lane], weight[lane]);
  }
  quad_at(first) = memory[0];
  quad_at(second) = memory[1];
}

__device__ float advance_edge(const Fields& fields, float e, float curl, int material, int axis, Vec3i node) {
  const Quad loaded = load_constant(&fields.updates[3 * material + axis].keep);
  const EdgeUpdate edge{loaded[0], loaded[1], loaded[2], loaded[3]};
  const float advanced = advance_e(e, curl, edge);
  return fields.incident.count > 0 && edge.scatters() ? advanced + fields.incident.drive(axis, node, edge)
                                                      : advanced;
}

template <bool electric>
__global__ void __launch_bounds__(most_block_threads) update(const __grid_constant__ Solver solver) {
  const Fields& fields = solver.fields;
  const Grid& grid = fields.grid;
  const unsigned threads_in_row = grid.pitch / cells_per_thread;
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  const Vec3i node{static_cast<int>(blockIdx.y), static_cast<int>(thread / threads_in_row),
                   static_cast<int>(thread % threads_in_row) * cells_per_thread};
  if (node.y >= grid.cells.y) {
    return;
  }
  constexpr int source = electric ? 3 : 0;
  constexpr int target = electric ? 0 : 3;
  const std::size_t here = grid.index(node);

  Quad own[3];
  Quad updated[3];
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    own[axis] = load_constant(fields.component(source + axis) + here);
    updated[axis] = quad_at(fields.component(target + axis) + here);
  }
  [[maybe_unused]] QuadMaterials materials;
  if constexpr (electric) {
    materials = *reinterpret_cast<const QuadMaterials*>(fields.materials + here);
  }

  // derivatives[a] holds those along a of the components next_axis(a) and last_axis(a).
  Quad derivatives[3][2];
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
#pragma unroll
    for (int which = 0; which < 2; ++which) {
      const int component = which == 0 ? next_axis(axis) : last_axis(axis);
      derivatives[axis][which] =
          derivative<electric>(grid, fields.component(source + component), own[component], node, axis);
    }
  }
  const auto& layers = electric ? solver.layers_of_e : solver.layers_of_h;
  absorb<2>(layers[2], node, derivatives[2]);
  absorb<1>(layers[1], node, derivatives[1]);
  absorb<0>(layers[0], node, derivatives[0]);

#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
#pragma unroll
    for (int lane = 0; lane < cells_per_thread; ++lane) {
      const float curl = derivatives[next_axis(axis)][0][lane] - derivatives[last_axis(axis)][1][lane];
      float& value = updated[axis][lane];
      if constexpr (electric) {
        value =
            advance_edge(fields, value, curl, materials.lanes[lane], axis, {node.x, node.y, node.z + lane});
      } else {
        value = advance_h(value, curl, fields.courant);
      }
    }
    quad_at(fields.component(target + axis) + here) = updated[axis];
  }
}

template <bool electric>
void launch_update(Queue& queue, const Stage& stage, const Solver& solver) {
  const Grid& grid = solver.fields.grid;
  const int threads_in_plane = grid.cells.y * (grid.pitch / cells_per_thread);
  const auto scope = queue.measure(stage);
  const dim3 block(queue.choose_shape(electric ? "fdtd::update_e" : "fdtd::update_h", usual_shape).x);
  launch_kernel(queue, update<electric>, grid_over(threads_in_plane, grid.cells.x, block), block,
                1.0 * threads_in_plane * grid.cells.x, solver);
}

}  // namespace

void step_on_gpu(Queue& queue, const Solver& solver) {
  const double cells = solver.fields.grid.count();
  const double layers = layer_traffic(solver.layers_of_h);
  launch_update<false>(queue, {"update H", 36 * cells + layers, flops_of_h * cells}, solver);
  launch_update<true>(queue, {"update E", 38 * cells + layers, flops_of_e * cells}, solver);
}

}  // namespace warpglass::fdtd

WG_GPU_BODY(warpglass::fdtd::InjectCurrents);
WG_GPU_BODY(warpglass::fdtd::SampleProbes);
WG_GPU_BODY(warpglass::fdtd::TurnPhasors);
WG_GPU_BODY(warpglass::fdtd::AccumulatePhasors);
WG_GPU_BODY(warpglass::fdtd::PhasorMagnitudes);
WG_GPU_BODY(warpglass::fdtd::CellEnergy);
WG_GPU_BODY(warpglass::fdtd::SampleSlice);
WG_GPU_BODY(warpglass::fdtd::ColorSlice);
