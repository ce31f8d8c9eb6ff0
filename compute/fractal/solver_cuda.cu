// One thread a pixel, in warps of 8 by 4: the squarer a warp's patch, the more alike its counts.
// An iteration is four instructions, and a pixel writes 8 bytes.

#include "compute/core/launch.cuh"
#include "compute/fractal/kernels.hpp"

namespace warpglass::fractal {
namespace {

constexpr LaunchShape usual_shape{LaunchShape::Family::tile, 8, 16};

/// The plane in the kernel's own precision, so that the float kernel does no double arithmetic, which
/// consumer GPUs run at 1/64 of the rate. `residue` is what rounding took from the centre.
template <class T>
struct Lattice {
  Complex<T> center;
  Complex<T> residue;
  Complex<T> middle_pixel;
  T spacing;
  Complex<T> julia_c;
  T radius_squared;
};

template <class T, Formula formula>
__global__ void __launch_bounds__(most_block_threads)
    iterate_pixels(Lattice<T> lattice, Region region, int row_length, int limit, bool shortcuts,
                   Counts counts) {
  const auto x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x >= region.width || y >= region.height) {
    return;
  }
  const int column = region.left + x;
  const int row = region.top + y;
  const T right = static_cast<T>(column) - lattice.middle_pixel.re;
  const T up = lattice.middle_pixel.im - static_cast<T>(row);
  const Complex<T> point{std::fma(right, lattice.spacing, lattice.residue.re) + lattice.center.re,
                         std::fma(up, lattice.spacing, lattice.residue.im) + lattice.center.im};

  Escape escape{limit, 0};
  if constexpr (formula == Formula::julia) {
    escape = escape_time(point, lattice.julia_c, limit, lattice.radius_squared, shortcuts);
  } else if (!(shortcuts && in_main_bulbs(point))) {
    escape = escape_time({}, point, limit, lattice.radius_squared, shortcuts);
  }
  const std::size_t pixel = static_cast<std::size_t>(row) * row_length + column;
  counts.count[pixel] = escape.count;
  counts.offset[pixel] = escape.offset;
}

template <class T>
void launch_in(Queue& queue, const Plane& plane, Region region, Counts counts) {
  const auto narrow = [](double re, double im) { return Complex<T>{static_cast<T>(re), static_cast<T>(im)}; };
  const Complex<T> center = narrow(plane.center.re, plane.center.im);
  const Lattice<T> lattice{center,
                           narrow(plane.center.re - center.re, plane.center.im - center.im),
                           narrow(0.5 * (plane.width - 1), 0.5 * (plane.height - 1)),
                           static_cast<T>(plane.spacing),
                           narrow(plane.julia_c.re, plane.julia_c.im),
                           static_cast<T>(square(plane.escape_radius))};

  const LaunchShape shape = queue.choose_shape(iteration_kernel(plane), usual_shape);
  const dim3 block(shape.x, shape.y);
  const auto kernel = plane.formula == Formula::julia ? iterate_pixels<T, Formula::julia>
                                                      : iterate_pixels<T, Formula::mandelbrot>;

  // A tuned tile may be one row high, and CUDA limits a grid's height.
  const int most_rows = 65535 * shape.y;
  for (int done = 0; done < region.height; done += most_rows) {
    const Region part{region.left, region.top + done, region.width, lesser(most_rows, region.height - done)};
    launch_kernel(queue, kernel, grid_over(part.width, part.height, block), block,
                  static_cast<double>(part.pixels()), lattice, part, plane.width, plane.max_iterations,
                  plane.shortcuts, counts);
  }
}

}  // namespace

void iterate_on_gpu(Queue& queue, const Plane& plane, Region region, Counts counts) {
  (plane.needs_double ? launch_in<double> : launch_in<float>)(queue, plane, region, counts);
}

}  // namespace warpglass::fractal

WG_GPU_BODY(warpglass::fractal::ColorPixels);
WG_GPU_BODY(warpglass::fractal::TallyCounts);
WG_GPU_BODY(warpglass::fractal::SumIterations);
