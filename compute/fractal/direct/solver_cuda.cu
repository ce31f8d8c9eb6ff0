// Direct escape-time iteration on the GPU. A thread takes one or three pixels, in warps of 8 by 4: a squarer
// patch has more similar counts, and so less divergence. An iteration is four instructions, and a pixel
// writes 8 bytes.

#include "compute/core/device/launch.cuh"
#include "compute/fractal/direct/kernels.hpp"

namespace warpglass::fractal {
namespace {

constexpr LaunchShape default_shape{LaunchShape::Family::tile, 8, 16};

/// The plane in the kernel's own precision, so that the float kernel has no FP64 arithmetic, which consumer
/// GPUs run at 1/64 of the rate. `residue` is the centre's rounding error.
template <class T>
struct Lattice {
  Complex<T> center;
  Complex<T> residue;
  Complex<T> middle_pixel;
  T spacing;
  Complex<T> julia_c;
  T radius_squared;
  Matrix<T> axes;
  Sampling sampling;

  template <bool upright>
  __device__ Complex<T> point(int column, int row) const {
    Complex<T> place{static_cast<T>(column) - middle_pixel.re, middle_pixel.im - static_cast<T>(row)};
    if constexpr (!upright) {
      place = axes * (place + sampling.jitter(column, row).template as<T>());
    }
    return {std::fma(place.re, spacing, residue.re) + center.re,
            std::fma(place.im, spacing, residue.im) + center.im};
  }
};

/// Blocks go down the columns, from the middle one outward, and a thread's pixels are far apart. So quick,
/// memory-bound pixels mix with slow ones, and the slow ones seldom form the tail.
template <class T, Formula formula, bool upright, bool shortcuts>
__global__ void __launch_bounds__(max_block_threads)
    iterate_pixels(Lattice<T> lattice, Region region, int row_length, int limit, Counts counts) {
  const unsigned strip = gridDim.y / 2 + (blockIdx.y % 2 == 0 ? blockIdx.y / 2 : ~(blockIdx.y / 2));
  const auto column = static_cast<int>(region.left + strip * blockDim.x + threadIdx.x);
  if (column >= region.left + region.width) {
    return;
  }
  const auto rows_apart = static_cast<int>(gridDim.x * blockDim.y);
  for (auto row = static_cast<int>(region.top + blockIdx.x * blockDim.y + threadIdx.y);
       row < region.top + region.height; row += rows_apart) {
    const Complex<T> point = lattice.template point<upright>(column, row);
    Escape escape{limit, 0};
    if constexpr (formula == Formula::julia) {
      escape = escape_time(Orbit<T>{point, lattice.julia_c, lattice.radius_squared}, limit, shortcuts);
    } else if (!(shortcuts && in_main_bulbs(point))) {
      escape = escape_time(Orbit<T>{point, point, lattice.radius_squared, 1}, limit, shortcuts);
    }
    const std::size_t pixel = static_cast<std::size_t>(row) * row_length + column;
    counts.count[pixel] = escape.count;
    counts.offset[pixel] = escape.offset;
  }
}

/// One pixel to a thread, for as many iterations as one launch has time for.
template <class T>
__global__ void __launch_bounds__(max_block_threads)
    continue_pixels(Lattice<T> lattice, const __grid_constant__ Plane plane, bool upright, Region region,
                    Counts counts, ParkedOrbits orbits) {
  const auto x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  const std::size_t pixel = static_cast<std::size_t>(region.top + y) * plane.width + region.left + x;
  if (x >= region.width || y >= region.height || (orbits.from > 0 && counts.count[pixel] != pending_count)) {
    return;
  }
  const Complex<T> point = upright ? lattice.template point<true>(region.left + x, region.top + y)
                                   : lattice.template point<false>(region.left + x, region.top + y);
  const bool julia = plane.formula == Formula::julia;
  Complex<double>& parked = orbits.values[y * region.width + x];
  Orbit<T> orbit{point, julia ? lattice.julia_c : point, lattice.radius_squared, julia ? 0 : 1};
  if (orbits.from > 0) {
    orbit.z = parked.as<T>();
    orbit.n = orbits.from;
  }

  Escape escape{plane.max_iterations, 0};
  if (!(!julia && plane.shortcuts && in_main_bulbs(point)) &&
      !continue_orbit(orbit, orbits.until, plane.max_iterations, plane.shortcuts, escape)) {
    parked = orbit.z.template as<double>();
    escape.count = pending_count;
    atomicAdd(orbits.undecided, 1);
  }
  counts.count[pixel] = escape.count;
  counts.offset[pixel] = escape.offset;
}

template <class T, Formula formula>
auto kernel_for(const Plane& plane) {
  if (plane.is_upright()) {
    return plane.shortcuts ? iterate_pixels<T, formula, true, true> : iterate_pixels<T, formula, true, false>;
  }
  return plane.shortcuts ? iterate_pixels<T, formula, false, true> : iterate_pixels<T, formula, false, false>;
}

template <class T>
Lattice<T> lattice_of(const Plane& plane) {
  const auto narrow = [](double re, double im) { return Complex<T>{static_cast<T>(re), static_cast<T>(im)}; };
  const Complex<T> center = narrow(plane.center.re, plane.center.im);
  return {center,
          narrow(plane.center.re - center.re, plane.center.im - center.im),
          narrow(0.5 * (plane.width - 1),
                 0.5 * (plane.height + plane.sampling.rows_below - plane.sampling.rows_above - 1)),
          static_cast<T>(plane.spacing),
          narrow(plane.julia_c.re, plane.julia_c.im),
          static_cast<T>(square(plane.escape_radius)),
          plane.axes.as<T>(),
          plane.sampling};
}

template <class T>
void continue_in(Queue& queue, const Plane& plane, Region region, Counts counts, ParkedOrbits orbits) {
  const dim3 block = region.height > 1 ? dim3(default_shape.x, default_shape.y) : dim3(body_block_threads);
  launch_kernel(queue, continue_pixels<T>, grid_over(region.width, region.height, block), block,
                static_cast<double>(region.pixels()), lattice_of<T>(plane), plane, plane.is_upright(), region,
                counts, orbits);
}

template <class T>
void launch_in(Queue& queue, const Plane& plane, Region region, Counts counts) {
  const Lattice<T> lattice = lattice_of<T>(plane);
  const LaunchShape shape = queue.choose_shape(iteration_kernel(plane), default_shape);
  const dim3 block(shape.x, shape.y);
  const auto kernel = plane.formula == Formula::julia ? kernel_for<T, Formula::julia>(plane)
                                                      : kernel_for<T, Formula::mandelbrot>(plane);

  // One quick pixel is less work than starting its thread. Several slow ones lengthen the launch's tail.
  const bool in_threes = plane.max_iterations <= 2048 && region.pixels() >= 1'000'000;
  const int rows = divide_rounding_up(region.height, in_threes ? 3 : 1);
  const int max_columns = 65535 * shape.x;  // CUDA's limit on gridDim.y
  for (int done = 0; done < region.width; done += max_columns) {
    const Region part{region.left + done, region.top, min(max_columns, region.width - done), region.height};
    launch_kernel(queue, kernel, grid_over(rows, part.width, dim3(shape.y, shape.x)), block,
                  1.0 * rows * part.width, lattice, part, plane.width, plane.max_iterations, counts);
  }
}

}  // namespace

void continue_on_gpu(Queue& queue, const Plane& plane, Region region, Counts counts, ParkedOrbits orbits) {
  (plane.needs_double ? continue_in<double> : continue_in<float>)(queue, plane, region, counts, orbits);
}

void iterate_on_gpu(Queue& queue, const Plane& plane, Region region, Counts counts) {
  (plane.needs_double ? launch_in<double> : launch_in<float>)(queue, plane, region, counts);
}

}  // namespace warpglass::fractal

WG_GPU_BODY(warpglass::fractal::ColorPixels);
WG_GPU_BODY(warpglass::fractal::Resample);
WG_GPU_BODY(warpglass::fractal::MarkPending);
WG_GPU_BODY(warpglass::fractal::HistogramCounts);
WG_GPU_BODY(warpglass::fractal::SumIterations);
