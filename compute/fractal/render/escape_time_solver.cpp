#include "compute/fractal/render/escape_time_solver.hpp"

#include <fmt/format.h>

#include "compute/fractal/direct/kernels.hpp"

namespace warpglass::fractal {
namespace {

constexpr std::int64_t pixels_to_fill_a_multiprocessor = 512;

/// The iterations that a multiprocessor does in about 20 ms. A desktop's watchdog kills a launch that takes
/// seconds.
std::int64_t iterations_in_a_launch(const Plane& plane) {
  constexpr std::int64_t in_float = 1'000'000'000;
  return in_float / (plane.needs_double ? gpu_info().double_cost : 1);
}

/// The most iterations that one orbit may take in a launch that fills the GPU.
int iterations_of_an_orbit(const Plane& plane) {
  return static_cast<int>(iterations_in_a_launch(plane) / pixels_to_fill_a_multiprocessor);
}

/// No slice holds more pixels than could all reach the iteration limit in about a tenth of a second, unless
/// it takes more to fill the device.
SliceSizer sizer_for(const Plane& plane, const Queue& queue) {
  const std::int64_t units = queue.on_gpu() ? gpu_info().multiprocessors : cpu_threads();
  const std::int64_t iterations_per_unit = queue.on_gpu() ? iterations_in_a_launch(plane) : 200'000'000;
  const std::int64_t pixels_to_fill_a_unit = queue.on_gpu() ? pixels_to_fill_a_multiprocessor : 64;
  const std::int64_t pixels =
      units * std::max(iterations_per_unit / plane.max_iterations, pixels_to_fill_a_unit);
  return {pixels, pixels, units * pixels_to_fill_a_unit};
}

}  // namespace

void EscapeTimeSolver::begin(const FractalView& view, Sampling sampling, Counts counts) {
  method_ = choose_method(view, queue_.backend());
  const Plane old = std::exchange(plane_, plane_of(view, method_.in_double, sampling));
  counts_ = counts;
  slice_ = {};
  slice_reached_ = 0;
  if (plane_.max_iterations != old.max_iterations || plane_.needs_double != old.needs_double) {
    sizer_ = sizer_for(plane_, queue_);
  }
  if (plane_.width != old.width || plane_.height != old.height) {
    sweep_ = {plane_.width, plane_.height};
  }
  sweep_.begin_pass();
  if (method_.perturbs) {
    perturbation_.begin(view, sampling, counts, method_.in_double);
  }
}

void EscapeTimeSolver::advance() {
  if (method_.perturbs) {
    perturbation_.advance();
    return;
  }
  if (queue_.on_gpu() && plane_.max_iterations > iterations_of_an_orbit(plane_)) {
    continue_slice();
    return;
  }
  const Stopwatch clock;
  slice_ = sweep_.take(sizer_.size());
  iterate_region(queue_, plane_, slice_, counts_);
  queue_.wait();
  sizer_.record(slice_.pixels(), clock.seconds());
}

void EscapeTimeSolver::continue_slice() {
  if (parked_.size() == 0) {
    parked_ = {queue_,
               static_cast<std::size_t>(gpu_info().multiprocessors * pixels_to_fill_a_multiprocessor)};
    undecided_ = {queue_, 1};
  }
  if (slice_reached_ == 0) {
    slice_ = sweep_.take(parked_.count());
  }
  const int until =
      slice_reached_ + std::min(iterations_of_an_orbit(plane_), plane_.max_iterations - slice_reached_);
  undecided_.zero();
  continue_region(queue_, plane_, slice_, counts_,
                  {parked_.data(), undecided_.data(), slice_reached_, until});
  slice_reached_ = undecided_.at(0) > 0 ? until : 0;
}

void EscapeTimeSolver::count_work() {
  if (slice_.pixels() > 0 && slice_reached_ == 0) {
    queue_.add_work({.name = "iterate",
                     .flops = flops_per_iteration * count_iterations(queue_, plane_, slice_, counts_)});
  }
}

std::int64_t EscapeTimeSolver::pixels_done() const {
  return method_.perturbs ? perturbation_.pixels_done()
                          : sweep_.pixels() - sweep_.remaining() - (slice_reached_ > 0 ? slice_.pixels() : 0);
}

std::optional<std::size_t> EscapeTimeSolver::reference_so_far() const {
  return method_.perturbs && !perturbation_.has_reference() ? std::optional(perturbation_.reference_length())
                                                            : std::nullopt;
}

std::string EscapeTimeSolver::method_text() const {
  const char* number = method_.in_double ? "double" : "float";
  return method_.perturbs ? fmt::format("perturbation in {}{}, reference of {}",
                                        perturbation_.is_extended() ? "extended " : "", number,
                                        perturbation_.reference_length())
                          : number;
}

}  // namespace warpglass::fractal
