#pragma once

#include <cstdint>

#include "compute/core/math/host_device.hpp"
#include "compute/lab/measure/comparison.hpp"

namespace warpglass::lab::mandelbrot {

inline constexpr int limit = 1000;
inline constexpr double flops_per_plain_iteration = 8;

/// The whole set: centred on −0.5, and 3 high.
struct View {
  int width = 0;
  int height = 0;
  bool in_double = false;
  double iterations = 0;  ///< The sum of the counts.

  std::size_t pixels() const { return static_cast<std::size_t>(width) * height; }

  Stage stage(double iterations_run) const {
    return {.name = "iterate",
            .bytes = 1.0 * sizeof(std::int32_t) * width * height,
            .flops = flops_per_plain_iteration * iterations_run,
            .double_share = in_double ? 1.0 : 0.0};
  }

  template <class T>
  WG_HOST_DEVICE T re(int column) const {
    return static_cast<T>(2 * column + 1 - width) * (T{1.5} / static_cast<T>(height)) - T{0.5};
  }

  template <class T>
  WG_HOST_DEVICE T im(int row) const {
    return static_cast<T>(height - 1 - 2 * row) * (T{1.5} / static_cast<T>(height));
  }
};

template <class T>
WG_HOST_DEVICE int count_with_branch(T c_re, T c_im) {
  T re = 0;
  T im = 0;
  int count = 0;
  while (count < limit && re * re + im * im <= 4) {
    ++count;
    const T next = re * re - im * im + c_re;
    im = 2 * re * im + c_im;
    re = next;
  }
  return count;
}

template <class T>
WG_HOST_DEVICE int count_branchless(T c_re, T c_im) {
  T re = 0;
  T im = 0;
  int count = 0;
  for (int step = 0; step < limit; ++step) {
    count += static_cast<int>(re * re + im * im <= 4);  // false too once the orbit has overflowed
    const T next = re * re - im * im + c_re;
    im = 2 * re * im + c_im;
    re = next;
  }
  return count;
}

enum class Loop : std::uint8_t { with_branch, branchless };

/// Iterates one row in SIMD. `counts` is the row's own, and its width a multiple of 16.
void count_row_in_vectors(const View& view, int row, std::int32_t* counts);
void count_on_gpu(Queue& queue, const View& view, Loop loop, std::int32_t* counts);

void measure(Workbench& bench, Case& into);

}  // namespace warpglass::lab::mandelbrot
