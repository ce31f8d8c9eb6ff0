// One thread a pixel, in warps of 8 by 4: the squarer a warp's patch, the more alike its counts.
// An iteration is four instructions, and a pixel writes 8 bytes.

#include "compute/core/launch.cuh"
#include "compute/fractal/kernels.hpp"

namespace warpglass::fractal {
namespace {

constexpr int tile_width = 8;
constexpr int tile_height = 16;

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
__global__ void __launch_bounds__(tile_width* tile_height)
    iterate_pixels(Lattice<T> lattice, Region region, int row_length, int limit, bool shortcuts,
                   Counts counts) {
  const auto x = static_cast<int>(blockIdx.x * tile_width + threadIdx.x);
  const auto y = static_cast<int>(blockIdx.y * tile_height + threadIdx.y);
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

  const dim3 grid(divide_rounding_up(region.width, tile_width),
                  divide_rounding_up(region.height, tile_height));
  const auto kernel = plane.formula == Formula::julia ? iterate_pixels<T, Formula::julia>
                                                      : iterate_pixels<T, Formula::mandelbrot>;
  kernel<<<grid, dim3(tile_width, tile_height), 0, queue.stream()>>>(
      lattice, region, plane.width, plane.max_iterations, plane.shortcuts, counts);
  check_cuda(cudaGetLastError(), "launching the fractal kernel");
}

}  // namespace

void iterate_on_gpu(Queue& queue, const Plane& plane, Region region, Counts counts) {
  (plane.needs_double ? launch_in<double> : launch_in<float>)(queue, plane, region, counts);
}

}  // namespace warpglass::fractal

WG_GPU_BODY(warpglass::fractal::ColorPixels);
WG_GPU_BODY(warpglass::fractal::TallyCounts);
