#include "compute/core/device/launch.cuh"
#include "compute/lab/cases/cuda_texture.cuh"
#include "compute/lab/cases/sdf.hpp"

namespace warpglass::lab::sdf {
namespace {

__device__ void store_float4(const PictureTarget& target, int column, int row, Vec3 color) {
  reinterpret_cast<Texel*>(target.pixels)[row * target.width + column] = {color};
}

__device__ void store_uchar4(const PictureTarget& target, int column, int row, Vec3 color) {
  target.put(column, row, pack(color));
}

template <Marched (*march)(Vec3), void (*store)(const PictureTarget&, int, int, Vec3)>
__global__ void draw_ball(PictureTarget target) {
  const auto column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto row = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (column < target.width && row < target.height) {
    store(target, column, row, march(direction_through(column, row, target.width, target.height)).color());
  }
}

__global__ void add_textures(PictureTarget target, cudaTextureObject_t a, cudaTextureObject_t b) {
  const auto column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto row = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (column < target.width && row < target.height) {
    const auto first = tex2D<float4>(a, static_cast<float>(column), static_cast<float>(row));
    const auto second = tex2D<float4>(b, static_cast<float>(column), static_cast<float>(row));
    target.put(column, row, pack({first.x + second.x, first.y + second.y, first.z + second.z}));
  }
}

template <class Kernel, class... Arguments>
void cover(Queue& queue, Kernel kernel, const PictureTarget& target, Arguments... arguments) {
  const dim3 block(16, 8);
  launch_kernel(queue, kernel, grid_over(target.width, target.height, block), block,
                1.0 * target.width * target.height, target, arguments...);
}

}  // namespace

void march_on_gpu(Queue& queue, Marcher marcher, bool floats, const PictureTarget& target) {
  auto* kernel =
      floats ? draw_ball<march_until_done, store_float4> : draw_ball<march_until_done, store_uchar4>;
  if (marcher == Marcher::as_asked) {
    kernel = floats ? draw_ball<march_as_asked, store_float4> : draw_ball<march_as_asked, store_uchar4>;
  } else if (marcher == Marcher::in_float) {
    kernel = floats ? draw_ball<march_in_float, store_float4> : draw_ball<march_in_float, store_uchar4>;
  }
  cover(queue, kernel, target);
}

std::function<void(const PictureTarget&)> add_on_gpu(Queue& queue, const Texel* a, const Texel* b, int width,
                                                     int height) {
  return [&queue, first = std::make_shared<CudaTexture>(a, width, height),
          second = std::make_shared<CudaTexture>(b, width, height)](const PictureTarget& target) {
    cover(queue, add_textures, target, first->get(), second->get());
  };
}

}  // namespace warpglass::lab::sdf
