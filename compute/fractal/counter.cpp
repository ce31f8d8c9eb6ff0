#include "compute/fractal/counter.hpp"

#include <fmt/format.h>

#include "compute/fractal/kernels.hpp"

namespace warpglass::fractal {
namespace {

/// No slice holds more pixels than could all reach the iteration limit in about a tenth of a second.
SliceSizer sizer_for(const Plane& plane, const Queue& queue) {
  const std::int64_t units = queue.on_gpu() ? gpu_info().multiprocessors : cpu_threads();
  const std::int64_t iterations_per_unit = queue.on_gpu() ? 1'000'000'000 : 200'000'000;
  const std::int64_t pixels_to_fill_a_unit = queue.on_gpu() ? 512 : 64;
  const std::int64_t pixels =
      units * std::max(iterations_per_unit / plane.max_iterations, pixels_to_fill_a_unit);
  return {pixels, pixels, units * pixels_to_fill_a_unit};
}

}  // namespace

void Counter::begin(const Subject& subject, Sampling sampling, Counts counts) {
  method_ = choose_method(subject, queue_.backend());
  const Plane old = std::exchange(plane_, plane_of(subject, method_.in_double, sampling));
  counts_ = counts;
  slice_ = {};
  if (plane_.max_iterations != old.max_iterations) {
    sizer_ = sizer_for(plane_, queue_);
  }
  if (plane_.width != old.width || plane_.height != old.height) {
    sweep_ = {plane_.width, plane_.height};
  }
  sweep_.begin_pass();
  if (method_.perturbs) {
    perturber_.begin(subject, sampling, counts, method_.in_double);
  }
}

void Counter::advance() {
  if (method_.perturbs) {
    perturber_.advance();
    return;
  }
  const Stopwatch clock;
  slice_ = sweep_.take(sizer_.size());
  iterate_region(queue_, plane_, slice_, counts_);
  queue_.wait();
  sizer_.record(slice_.pixels(), clock.seconds());
}

void Counter::count_work() {
  if (slice_.pixels() > 0) {
    queue_.add_work({.name = "iterate",
                     .flops = flops_per_iteration * count_iterations(queue_, plane_, slice_, counts_)});
  }
}

std::int64_t Counter::pixels_done() const {
  return method_.perturbs ? perturber_.pixels_done() : sweep_.pixels() - sweep_.remaining();
}

std::optional<std::size_t> Counter::reference_so_far() const {
  return method_.perturbs && !perturber_.has_reference() ? std::optional(perturber_.reference_length())
                                                         : std::nullopt;
}

std::string Counter::method_text() const {
  const char* number = method_.in_double ? "double" : "float";
  return method_.perturbs
             ? fmt::format("perturbation in {}{}, reference of {}",
                           perturber_.is_extended() ? "extended " : "", number, perturber_.reference_length())
             : number;
}

}  // namespace warpglass::fractal
