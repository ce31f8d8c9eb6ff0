#include "compute/fractal/perturbation/perturbation_solver.hpp"

#include <algorithm>

#include "compute/fractal/perturbation/bla_table.hpp"
#include "compute/fractal/perturbation/solver.hpp"

namespace warpglass::fractal {
namespace {

/// The lowest binary exponent at which a product keeps all its digits, with room for cancellation.
template <class T>
constexpr int min_exact_exponent = sizeof(T) == sizeof(float) ? -96 : -960;

/// Whether δ needs an extended exponent. A δc above the square root of that bound outweighs whatever
/// underflows.
template <class T>
bool needs_own_exponent(const FractalView& view) {
  constexpr int room_for_jitter = 8;
  return view.rule.julia ||
         view.at_finest(view.spacing()).exponent - room_for_jitter < min_exact_exponent<T> / 2;
}

template <class T>
Scaled<T> narrowed(FloatExp number) {
  return {static_cast<T>(number.value), number.exponent};
}

/// The longest reference orbit that fits in memory. It is held as computed, and again with its BLA table, on
/// the host and on the back end.
std::size_t max_reference_points(const Queue& queue, std::size_t held) {
  constexpr double table_bytes = sizeof(Complex<double>) + sizeof(FloatExpPoint<double>) +
                                 2.0 * (sizeof(BlaStep<double>) + sizeof(ValidityRadius)) / points_in_a_block;
  constexpr double max_indexable_points = 1 << 29;
  const double free = free_host_memory() + 1.0 * sizeof(FloatExpPoint<double>) * static_cast<double>(held);
  const double on_host = free / (sizeof(FloatExpPoint<double>) + 2 * table_bytes);
  return static_cast<std::size_t>(
      std::min({max_indexable_points, on_host, queue.on_gpu() ? free_gpu_memory() / table_bytes : on_host}));
}

}  // namespace

void PerturbationSolver::begin(const FractalView& view, Sampling sampling, Counts counts, bool in_double) {
  // Each doubling of the reference's distance costs one bit of the differences.
  const double farthest = in_double ? 64 : 2;
  view_ = view;
  sampling_ = sampling;
  counts_ = counts;
  in_double_ = in_double;
  seen_ = {};

  const bool is_kept = reference_ && reference_->can_serve(view, farthest);
  if (!is_kept) {
    reference_ = std::make_unique<Reference>(view);
  }
  offset_ = reference_->offset_of(view);
  has_reference_ = reference_->is_long_enough(view);
  if (!is_kept || !has_reference_) {
    tables_ = {};
  }
}

void PerturbationSolver::advance() {
  if (!has_reference_) {
    extend_reference();
  }
  if (has_reference_) {
    in_double_ ? advance_pixels<double>() : advance_pixels<float>();
  }
}

bool PerturbationSolver::is_extended() const {
  return in_double_ ? needs_own_exponent<double>(view_) : needs_own_exponent<float>(view_);
}

void PerturbationSolver::extend_reference() {
  constexpr double slice_seconds = 0.02;
  constexpr std::size_t always_fits = 1 << 19;
  const std::size_t held = reference_->size();
  const auto scope = queue_.measure_on_host({.name = "reference"});
  reference_->extend(view_, slice_seconds,
                     held < always_fits / 2 ? 8 * always_fits : max_reference_points(queue_, held));
  has_reference_ = reference_->is_long_enough(view_);
}

template <class T>
PerturbationSolver::Tables<T>& PerturbationSolver::tables() {
  if (auto* ready = std::get_if<Tables<T>>(&tables_)) {
    return *ready;
  }
  tables_ = {};
  std::vector<Complex<T>> points(reference_->size());
  std::vector<FloatExpPoint<T>> wide_points(points.size());
  BlaTable<T> table;
  {
    const auto scope = queue_.measure_on_host({.name = "approximation"});
    for (std::size_t i = 0; i < points.size(); ++i) {
      const auto& [re, im, margin] = (*reference_)[i];
      wide_points[i] = {narrowed<T>(re), narrowed<T>(im), narrowed<T>(margin)};
      points[i] = {in_scale(wide_points[i].re), in_scale(wide_points[i].im)};
    }
    table = make_bla_table<T>(*reference_);
  }

  int pixel_orbits = orbits_on_cpu();
  if constexpr (built_with_cuda) {
    pixel_orbits = queue_.on_gpu() ? orbits_on_gpu() : pixel_orbits;
  }
  return tables_.emplace<Tables<T>>(Tables<T>{{queue_, points},
                                              {queue_, wide_points},
                                              {queue_, table.bla_steps},
                                              {queue_, table.validity_radii},
                                              table.widest_validity_radius,
                                              {queue_, static_cast<std::size_t>(pixel_orbits)}});
}

template <class T>
LayerParameters<T> PerturbationSolver::parameters(const Tables<T>& tables) const {
  const IterationRule& rule = view_.rule;
  const FloatExp spacing = view_.spacing();
  const double escape_norm = square(rule.escape_radius);
  const bool grazes = escape_norm <= leaving_norm;
  constexpr double doubt = 16 * std::numeric_limits<T>::epsilon();
  return {
      .points = tables.points.data(),
      .wide_points = tables.wide_points.data(),
      .bla_steps = tables.bla_steps.data(),
      .validity_radii = tables.validity_radii.data(),
      .blocks = rule.approximation ? tables.bla_steps.count() / 2 : 0,
      .reference_orbits = reference_->reference_orbits(),
      .width = view_.width,
      .rows = view_.height - sampling_.rows_above - sampling_.rows_below,
      .sampling = sampling_,
      .axes = (view_.axes * spacing.value).as<T>(),
      .shift = in_scale(offset_, spacing.exponent).as<T>(),
      .scale = spacing.exponent,
      .law = rule.law,
      .julia = rule.julia,
      .finds_cycles = rule.shortcuts,
      .c = reference_->c().as<T>(),
      .limit = rule.limit,
      .escape_norm = static_cast<T>(escape_norm),
      .grazing_norm = static_cast<T>(grazes ? escape_norm * (1 - doubt) : leaving_norm),
      .escaped_norm = static_cast<T>(grazes ? std::min(1.02 * escape_norm, leaving_norm) : leaving_norm),
      .bla_norm = rule.approximation ? power_of_two<T>(2 * tables.widest_validity_radius + 2) : 0,
      .min_plain_exponent = is_extended() ? min_exact_exponent<T> / rule.law.power : 2 * exponent_of_zero,
      .counts = counts_,
  };
}

template <class T>
void PerturbationSolver::advance_pixels() {
  Tables<T>& ready = tables<T>();
  if (progress_.size() == 0) {
    progress_ = {queue_, 1};
  }
  if (seen_.slots_taken == 0) {
    progress_.zero();
    ready.pixel_orbits.zero();
  }
  const LayerParameters<T> shared = parameters(ready);
  {
    const auto scope = queue_.measure({.name = "iterate", .double_share = in_double_ ? 1.0 : 0.0});
    if (!queue_.on_gpu()) {
      perturb_on_cpu(shared, ready.pixel_orbits.data(), ready.pixel_orbits.count(), progress_.data());
    } else if constexpr (built_with_cuda) {
      perturb_on_gpu(queue_, shared, ready.pixel_orbits.data(), ready.pixel_orbits.count(), progress_.data());
    }
  }
  const LayerProgress before = std::exchange(
      seen_, *static_cast<const LayerProgress*>(queue_.read_back(progress_.data(), sizeof(LayerProgress))));
  constexpr double bytes_written = sizeof(std::int32_t) + sizeof(float);
  queue_.add_work({.name = "iterate",
                   .bytes = bytes_written * static_cast<double>(seen_.pixels_done - before.pixels_done),
                   .flops = static_cast<double>(seen_.flops - before.flops)});
}

}  // namespace warpglass::fractal
