#pragma once

// The escape time of z ← z² + c.

#include <cmath>
#include <cstdint>

#include "compute/core/host_device.hpp"
#include "compute/core/pixel_sweep.hpp"

namespace warpglass::fractal {

template <class T>
struct Complex {
  T re{};
  T im{};

  bool operator==(const Complex&) const = default;
};

enum class Formula : std::uint8_t { mandelbrot, julia };

/// Everything that decides the counts.
struct Plane {
  int width = 0;
  int height = 0;
  Complex<double> center;
  double spacing = 0;  ///< Between pixels.
  Formula formula = Formula::mandelbrot;
  Complex<double> julia_c;
  int max_iterations = 0;
  double escape_radius = 2;
  bool shortcuts = true;
  bool needs_double = false;

  WG_HOST_DEVICE double re_of(int column) const {
    return std::fma(column + 0.5 * (1 - width), spacing, center.re);
  }
  WG_HOST_DEVICE double im_of(int row) const {
    return std::fma(0.5 * (height - 1) - row, spacing, center.im);
  }

  bool operator==(const Plane&) const = default;
};

/// Row-major results. `count + offset` is the continuous escape time, where count < max_iterations.
/// Elsewhere `offset` is the iterations that were run before the point was known to stay.
struct Counts {
  std::int32_t* count;
  float* offset;
};

/// The continuous count follows an escaped orbit until |z|² passes this, for at most so many more steps.
inline constexpr float smooth_bailout = 1e4F;
inline constexpr int most_smoothing_steps = 8;

inline constexpr double flops_per_iteration = 7;

/// Four instructions.
template <class T>
WG_HOST_DEVICE Complex<T> iterate(Complex<T> z, Complex<T> c) {
  return {std::fma(z.re, z.re, std::fma(-z.im, z.im, c.re)), std::fma(z.re + z.re, z.im, c.im)};
}

template <class T>
WG_HOST_DEVICE T norm(Complex<T> z) {
  return std::fma(z.re, z.re, z.im * z.im);
}

/// The main cardioid and the period-2 disc, which hold nine tenths of the Mandelbrot set's area.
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

template <class T>
WG_HOST_DEVICE float smoothing_offset(Complex<T> z, Complex<T> c) {
  int extra = 0;
  for (; extra < most_smoothing_steps && norm(z) < smooth_bailout; ++extra) {
    z = iterate(z, c);
  }
#ifdef __CUDA_ARCH__
  return static_cast<float>(extra) - __log2f(__log2f(static_cast<float>(norm(z))));
#else
  return static_cast<float>(extra) - std::log2(std::log2(static_cast<float>(norm(z))));
#endif
}

/// An orbit after `n` iterations.
template <class T>
struct Orbit {
  Complex<T> z;
  Complex<T> c;
  T radius_squared;
  int n = 0;
  int skipped = 0;

  WG_HOST_DEVICE bool is_inside() const { return norm(z) <= radius_squared; }  // an overflow's NaN is not

  WG_HOST_DEVICE void step_until(int limit) {
    for (; n < limit && is_inside(); ++n) {
      z = iterate(z, c);
    }
  }

  /// An orbit that has escaped never returns, so whole blocks run without a test. This stops before the block
  /// that escapes. An orbit that meets an earlier value exactly is a cycle (Brent), and goes straight to the
  /// limit.
  WG_HOST_DEVICE void leap_until(int limit, bool find_cycles) {
    constexpr int block = 16;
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
};

/// The first n at which |z| passes the radius, or `limit`.
template <class T>
WG_HOST_DEVICE Escape escape_time(Complex<T> z, Complex<T> c, int limit, T radius_squared, bool find_cycles) {
  constexpr int first_steps = 6;  // most of a wide view is gone by then
  Orbit<T> orbit{z, c, radius_squared};
  orbit.step_until(lesser(first_steps, limit));
  if (orbit.is_inside()) {
    orbit.leap_until(limit, find_cycles);
    orbit.step_until(limit);
  }
  return {orbit.n,
          orbit.n < limit ? smoothing_offset(orbit.z, c) : static_cast<float>(limit - orbit.skipped)};
}

/// In about so many tasks or, for 0, in one for each short span of a row.
void iterate_on_cpu(const Plane& plane, Region region, Counts counts, int tasks = 0);

}  // namespace warpglass::fractal
