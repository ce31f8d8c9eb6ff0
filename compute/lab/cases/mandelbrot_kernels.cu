#include "compute/core/device/launch.cuh"
#include "compute/lab/cases/mandelbrot.hpp"

namespace warpglass::lab::mandelbrot {
namespace {

template <class T, int (*count)(T, T)>
__global__ void count_pixels(View view, std::int32_t* counts) {
  const auto column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto row = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (column < view.width && row < view.height) {
    counts[row * view.width + column] = count(view.re<T>(column), view.im<T>(row));
  }
}

template <class T>
auto kernel_for(Loop loop) {
  return loop == Loop::branchless ? count_pixels<T, count_branchless<T>>
                                  : count_pixels<T, count_with_branch<T>>;
}

}  // namespace

void count_on_gpu(Queue& queue, const View& view, Loop loop, std::int32_t* counts) {
  const dim3 block(8, 16);
  const auto pixels = static_cast<double>(view.pixels());
  const auto scope = queue.measure(view.stage(loop == Loop::branchless ? limit * pixels : view.iterations));
  launch_kernel(queue, view.in_double ? kernel_for<double>(loop) : kernel_for<float>(loop),
                grid_over(view.width, view.height, block), block, pixels, view, counts);
}

}  // namespace warpglass::lab::mandelbrot
