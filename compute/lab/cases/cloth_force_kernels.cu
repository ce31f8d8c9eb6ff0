#include "compute/core/device/launch.cuh"
#include "compute/lab/cases/cloth_force.hpp"
#include "compute/lab/cases/cuda_texture.cuh"

namespace warpglass::lab::cloth_force {
namespace {

struct TextureLoads {
  cudaTextureObject_t rest;
  cudaTextureObject_t positions;
  cudaTextureObject_t velocities;

  __device__ static Float4 fetch(cudaTextureObject_t texture, int i) {
    const auto loaded = tex1Dfetch<float4>(texture, i);
    return {{loaded.x, loaded.y, loaded.z}, loaded.w};
  }

  __device__ void operator()(const Vertices& vertices, int i) const {
    vertices.write(i, fetch(rest, i), fetch(positions, i), fetch(velocities, i));
  }
};

template <class Apply>
__global__ void apply_forces(Vertices vertices, Apply apply) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < vertices.count) {
    apply(vertices, i);
  }
}

template <class Apply>
void launch_as_asked(Queue& queue, const Vertices& vertices, Apply apply) {
  const int threads = vertices.count / 8;
  const int blocks = vertices.count;
  launch_kernel(queue, apply_forces<Apply>, blocks, threads, vertices.count, vertices, apply);
}

template <class Apply>
void launch_right(Queue& queue, const Vertices& vertices, Apply apply) {
  const int threads = 128;
  const int blocks = divide_rounding_up(vertices.count, threads);
  launch_kernel(queue, apply_forces<Apply>, blocks, threads, vertices.count, vertices, apply);
}

}  // namespace

std::function<void()> force_on_gpu(Queue& queue, const Vertices& vertices, Blocks blocks, Loads loads) {
  if (loads == Loads::plain) {
    return [&queue, vertices, blocks] {
      const auto scope = queue.measure(vertices.stage());
      (blocks == Blocks::as_asked ? launch_as_asked<PlainLoads> : launch_right<PlainLoads>)(queue, vertices,
                                                                                            {});
    };
  }
  const auto texture = [&](const Float4* array) {
    return std::make_shared<CudaTexture>(array, vertices.count);
  };
  return [&queue, vertices, rest = texture(vertices.rest), positions = texture(vertices.positions),
          velocities = texture(vertices.velocities)] {
    const auto scope = queue.measure(vertices.stage());
    launch_right(queue, vertices, TextureLoads{rest->get(), positions->get(), velocities->get()});
  };
}

}  // namespace warpglass::lab::cloth_force
