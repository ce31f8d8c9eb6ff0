#include "compute/fractal/render/method.hpp"

#include <algorithm>

#include "compute/core/device/buffer.hpp"
#include "compute/fractal/direct/kernels.hpp"
#include "compute/fractal/math/decimal.hpp"

namespace warpglass::fractal {
namespace {

constexpr std::int64_t max_direct_iterations = 1'000'000'000;

template <class T>
double units_in_a_pixel(const Plane& plane) {
  const double size = std::max({1.0, std::abs(plane.center.re), std::abs(plane.center.im)});
  const double stretch = in_scale(length_of(scaled(plane.axes)));
  return plane.spacing / (stretch * size * std::numeric_limits<T>::epsilon());
}

/// Times the iteration: the best of a few runs over interior points, with enough of them to fill the GPU.
double seconds_to_iterate(Queue& queue, bool in_double) {
  const Plane plane{.width = 1024,
                    .height = 2 * gpu_info().multiprocessors,
                    .spacing = 1e-4,
                    .max_iterations = 4096,
                    .shortcuts = false,
                    .needs_double = in_double};
  const Region whole{0, 0, plane.width, plane.height};
  const Buffer<std::int32_t> counts(queue, whole.pixels());
  const Buffer<float> offsets(queue, whole.pixels());
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < 3; ++run) {
    const Stopwatch clock;
    iterate_region(queue, plane, whole, {counts.data(), offsets.data()});
    queue.wait();
    best = std::min(best, clock.seconds());
  }
  return best;
}

double measured_double_cost_on_gpu() {
  static const double cost = [] {
    const auto queue = Queue::create(Backend::cuda);
    return seconds_to_iterate(*queue, true) / seconds_to_iterate(*queue, false);
  }();
  return cost;
}

double double_cost_on_cpu() {
  return 2;
}

}  // namespace

Plane plane_of(const FractalView& view, bool in_double, Sampling sampling) {
  const IterationRule& rule = view.rule;
  return {.width = view.width,
          .height = view.height - sampling.rows_above - sampling.rows_below,
          .center = {nearest_double(view.center_re), nearest_double(view.center_im)},
          .spacing = 2 * in_scale(view.radius) / view.height,
          .formula = rule.julia ? Formula::julia : Formula::mandelbrot,
          .julia_c = rule.julia_c,
          .max_iterations = static_cast<int>(std::min(rule.limit, max_direct_iterations)),
          .escape_radius = rule.escape_radius,
          .shortcuts = rule.shortcuts,
          .needs_double = in_double,
          .axes = view.axes,
          .sampling = sampling};
}

Method choose_method(const FractalView& view, double (*double_cost)()) {
  // The ulps that a pixel must span. Rounding along an orbit acts like moving its sample by a few ulps, so
  // the counts are those of a sample within about a thousandth of a pixel. Doubles need more, because their
  // orbits are longer.
  constexpr double float_units = 2048;
  constexpr double double_units = 65536;
  // A perturbation iteration takes about this many times the instructions of a direct one.
  constexpr double perturbation_cost = 6;

  const IterationRule& rule = view.rule;
  const Plane plane = plane_of(view, true);
  const bool has_direct = rule.law == FormulaSpec{} && rule.limit <= max_direct_iterations;
  if (has_direct && rule.precision != Precision::twice && units_in_a_pixel<float>(plane) >= float_units) {
    return {};
  }
  const bool in_double = rule.precision == Precision::automatic ? double_cost() < perturbation_cost
                                                                : rule.precision == Precision::twice;
  return {.perturbs = !(has_direct && in_double && units_in_a_pixel<double>(plane) >= double_units),
          .in_double = in_double};
}

Method choose_method(const FractalView& view, Backend backend) {
  return choose_method(view, backend == Backend::cuda ? measured_double_cost_on_gpu : double_cost_on_cpu);
}

}  // namespace warpglass::fractal
