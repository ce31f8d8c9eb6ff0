#pragma once

// The escape-time algorithm for z ← z² + c, iterated directly. It is the fastest method while a float or
// double resolves a pixel.

#include <cmath>
#include <cstdint>

#include "compute/core/graphics/pixel_sweep.hpp"
#include "compute/fractal/render/counts.hpp"
#include "compute/fractal/render/sampling.hpp"

namespace warpglass::fractal {

enum class Formula : std::uint8_t { mandelbrot, julia };

/// All that decides the counts of direct iteration. If `sampling` is a band, `height` is the band's.
struct Plane {
  int width = 0;
  int height = 0;
  Complex<double> center;
  double spacing = 0;  ///< The distance between pixels.
  Formula formula = Formula::mandelbrot;
  Complex<double> julia_c;
  int max_iterations = 0;
  double escape_radius = 2;
  bool shortcuts = true;
  bool needs_double = false;
  Matrix<double> axes = Matrix<double>::identity();
  Sampling sampling;

  /// Whether the samples are an axis-aligned grid, which `re_of` and `im_of` give.
  bool is_upright() const { return axes == Matrix<double>::identity() && sampling.layer == 0; }

  WG_HOST_DEVICE double re_of(int column) const {
    return std::fma(column + 0.5 * (1 - width), spacing, center.re);
  }
  WG_HOST_DEVICE double im_of(int row) const {
    return std::fma(0.5 * (height + sampling.rows_below - sampling.rows_above - 1) - row, spacing, center.im);
  }
  WG_HOST_DEVICE Complex<double> point_of(int column, int row) const {
    return axes * sampling.place<double>(column, row, width, height) * spacing + center;
  }

  bool operator==(const Plane&) const = default;
};

/// The smooth iteration count follows an escaped orbit for at most this many more iterations.
inline constexpr int max_smoothing_steps = 8;

inline constexpr double flops_per_iteration = 7;

/// One iteration in four instructions. In this order none reads three different registers, which on an H100
/// would cost a fifth of the rate.
template <class T>
WG_HOST_DEVICE Complex<T> iterate(Complex<T> z, Complex<T> c) {
  return {std::fma(-z.im, z.im, std::fma(z.re, z.re, c.re)), std::fma(z.re * z.im, T{2}, c.im)};
}

template <class T>
WG_HOST_DEVICE T norm(Complex<T> z) {
  return std::fma(z.re, z.re, z.im * z.im);
}

/// Whether c is in the main cardioid or the period-2 bulb, which hold nine tenths of the Mandelbrot set's
/// area.
template <class T>
WG_HOST_DEVICE bool in_main_bulbs(Complex<T> c) {
  const T shifted = c.re - T{0.25};
  const T im_squared = c.im * c.im;
  const T q = shifted * shifted + im_squared;
  return (4 * q * (q + shifted) < im_squared) | (square(c.re + 1) + im_squared < T{0.0625});
}

struct Escape {
  std::int32_t count;
  float offset;
};

/// The fractional part of the smooth iteration count. `size` is |z|².
template <class T>
WG_HOST_DEVICE float smoothing_offset(Complex<T> z, Complex<T> c, T size) {
  float extra = 0;
  WG_UNROLL
  for (int i = 0; i < max_smoothing_steps; ++i) {
    if (!(size < smooth_bailout)) {
      break;
    }
    z = iterate(z, c);
    size = norm(z);
    extra = static_cast<float>(i + 1);
  }
  return extra - quick_log2(quick_log2(static_cast<float>(size)));
}

template <class T>
WG_HOST_DEVICE float smoothing_offset(Complex<T> z, Complex<T> c) {
  return smoothing_offset(z, c, norm(z));
}

/// An orbit after `n` iterations.
template <class T>
struct Orbit {
  Complex<T> z;
  Complex<T> c;
  T radius_squared;
  int n = 0;
  int skipped = 0;

  // False for the NaN of an overflow.
  WG_HOST_DEVICE bool is_inside() const { return norm(z) <= radius_squared; }

  WG_HOST_DEVICE void step_until(int limit) {
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (; n < limit && is_inside(); ++n) {
      z = iterate(z, c);
    }
  }

  /// Iterates in blocks with no escape test, since an escaped orbit never returns, and stops before the block
  /// that escapes. An orbit that repeats an earlier value exactly is periodic (Brent's method), and jumps to
  /// the limit.
  template <int block = 16>
  WG_HOST_DEVICE void iterate_in_blocks(int limit, bool find_cycles) {
    Complex<T> remembered = z;
    for (int blocks = 1; n <= limit - block; ++blocks) {
      Orbit ahead = *this;
      WG_UNROLL
      for (int i = 0; i < block; ++i) {
        ahead.z = iterate(ahead.z, c);
      }
      if (!ahead.is_inside()) {
        return;
      }
      z = ahead.z;
      n += block;
      if (find_cycles) {
        if (z.re == remembered.re && z.im == remembered.im) {
          skipped = limit - n;
          n = limit;
          return;
        }
        remembered = (blocks & (blocks - 1)) == 0 ? z : remembered;
      }
    }
  }

  /// Iterates in blocks of growing length. Long ones test less often, but waste more when the orbit escapes.
  WG_HOST_DEVICE void iterate_in_growing_blocks(int limit) {
    const int earned = n + 32;
    iterate_in_blocks<8>(min(earned, limit), false);
    if (n == earned) {
      iterate_in_blocks<64>(limit, false);
      iterate_in_blocks<8>(limit, false);
    }
  }
};

/// The first n at which |z| exceeds the escape radius, or `limit`.
template <class T>
WG_HOST_DEVICE Escape escape_time(Orbit<T> orbit, int limit, bool find_cycles) {
  constexpr int first_steps = 7;  // most pixels of a wide view have escaped by then
  T size = norm(orbit.z);
  const bool has_room = limit - orbit.n > first_steps;
  if (has_room) {
    const int first = orbit.n;
    WG_UNROLL
    for (int i = 0; i < first_steps; ++i) {
      if (!(size <= orbit.radius_squared)) {
        break;
      }
      orbit.z = iterate(orbit.z, orbit.c);
      orbit.n = first + i + 1;
      size = norm(orbit.z);
    }
  }
  if (size <= orbit.radius_squared || !has_room) {
    find_cycles ? orbit.iterate_in_blocks(limit, true) : orbit.iterate_in_growing_blocks(limit);
    orbit.step_until(limit);
    if (orbit.n >= limit) {
      return {orbit.n, static_cast<float>(limit - orbit.skipped)};
    }
    size = norm(orbit.z);
  }
  return {orbit.n, smoothing_offset(orbit.z, orbit.c, size)};
}

template <class T>
WG_HOST_DEVICE Escape escape_time(Complex<T> z, Complex<T> c, int limit, T radius_squared, bool find_cycles) {
  return escape_time(Orbit<T>{z, c, radius_squared}, limit, find_cycles);
}

/// A resumable part of `escape_time`, up to iteration `until`. Returns whether the orbit escaped or was
/// proved interior. A cycle is found only within one part.
template <class T>
WG_HOST_DEVICE bool continue_orbit(Orbit<T>& orbit, int until, int limit, bool find_cycles, Escape& escape) {
  find_cycles ? orbit.iterate_in_blocks(until, true) : orbit.iterate_in_growing_blocks(until);
  orbit.step_until(until);
  if (orbit.skipped > 0 || orbit.n >= limit) {
    escape = {limit, static_cast<float>(orbit.n - orbit.skipped)};
    return true;
  }
  if (orbit.is_inside()) {
    return false;
  }
  escape = {orbit.n, smoothing_offset(orbit.z, orbit.c)};
  return true;
}

/// Iterates a region in about `tasks` tasks or, for 0, in one for each short span of a row.
void iterate_on_cpu(const Plane& plane, Region region, Counts counts, int tasks = 0);

}  // namespace warpglass::fractal
