#include "compute/core/device/launch.cuh"
#include "compute/lab/cases/cuda_texture.cuh"
#include "compute/lab/cases/fdtd_update.hpp"

namespace warpglass::lab::fdtd_update {
namespace {

__constant__ float2 constant_rows[3 * tissues];

struct ConstantTable {
  __device__ EdgeUpdate operator[](int row) const {
    const float2 loaded = constant_rows[row];
    return {loaded.x, loaded.y};
  }
};

struct TextureTable {
  cudaTextureObject_t rows;

  __device__ EdgeUpdate operator[](int row) const {
    // A texel holds two rows.
    const auto loaded = tex1Dfetch<float4>(rows, row / 2);
    return row % 2 == 0 ? EdgeUpdate{loaded.x, loaded.y} : EdgeUpdate{loaded.z, loaded.w};
  }
};

/// Uncoalesced: the threads of a warp are a whole plane apart in memory.
__device__ Vec3i cell_along_slow_axis() {
  const Vector3<unsigned> at{blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                             blockIdx.z};
  return Vector3<unsigned>{at.x, at.y, at.z}.as<int>();
}

/// Coalesced: the threads of a warp are adjacent in memory.
__device__ Vec3i cell_along_fast_axis() {
  const Vector3<unsigned> at{blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                             blockIdx.z};
  return Vector3<unsigned>{at.z, at.y, at.x}.as<int>();
}

template <Vec3i (*my_cell)(), class Field>
__global__ void update_all_h(Cube cube, Field e, Field h) {
  update_h(cube, e, h, my_cell());
}

template <Vec3i (*my_cell)(), class Field, class Table>
__global__ void update_all_e(Cube cube, Field e, Field h, Table table) {
  update_e(cube, e, h, table, my_cell());
}

template <Vec3i (*my_cell)(), class Field, class Table>
void step(Queue& queue, const Arrays& arrays, Table table) {
  const Cube& cube = arrays.cube;
  const Field e{arrays.e, cube.cells()};
  const Field h{arrays.h, cube.cells()};
  const dim3 block(min(64, cube.side), 4);
  const dim3 grid(cube.side / block.x, cube.side / block.y, cube.side);
  {
    const auto scope = queue.measure(cube.stage_of_h());
    launch_kernel(queue, update_all_h<my_cell, Field>, grid, block, cube.cells(), cube, e, h);
  }
  const auto scope = queue.measure(cube.stage_of_e());
  launch_kernel(queue, update_all_e<my_cell, Field, Table>, grid, block, cube.cells(), cube, e, h, table);
}

}  // namespace

// Only the combinations that the case compares are compiled.
std::function<void()> plain_step_on_gpu(Queue& queue, const Arrays& arrays, Approach approach) {
  if (approach.coefficients == Memory::constant) {
    check_cuda(cudaMemcpyToSymbolAsync(constant_rows, arrays.coefficients, sizeof(constant_rows), 0,
                                       cudaMemcpyDeviceToDevice, queue.stream()),
               "filling constant memory");
    return [&queue, arrays] { step<cell_along_fast_axis, SeparateField>(queue, arrays, ConstantTable{}); };
  }
  if (approach.coefficients == Memory::texture) {
    return [&queue, arrays, texture = std::make_shared<CudaTexture>(arrays.coefficients, 3 * tissues / 2)] {
      step<cell_along_fast_axis, SeparateField>(queue, arrays, TextureTable{texture->get()});
    };
  }
  auto* chosen = step<cell_along_fast_axis, Float3Field, GlobalTable>;
  if (approach.threads_along == Axis::slow) {
    chosen = step<cell_along_slow_axis, Float3Field, GlobalTable>;
  } else if (approach.layout == Layout::float4) {
    chosen = step<cell_along_fast_axis, Float4Field, GlobalTable>;
  } else if (approach.layout == Layout::separate) {
    chosen = step<cell_along_fast_axis, SeparateField, GlobalTable>;
  }
  return [&queue, arrays, chosen] { chosen(queue, arrays, GlobalTable{arrays.coefficients}); };
}

}  // namespace warpglass::lab::fdtd_update
