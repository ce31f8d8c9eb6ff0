#include "compute/fractal/deep/perturber.hpp"

#include <algorithm>

#include "compute/fractal/deep/skips.hpp"
#include "compute/fractal/deep/solver.hpp"

namespace warpglass::fractal {
namespace {

/// The binary order down to which a product keeps all its digits, with room to cancel.
template <class T>
constexpr int least_whole_order = sizeof(T) == sizeof(float) ? -96 : -960;

/// A δc above the square root of that order outweighs whatever underflows.
template <class T>
bool needs_own_exponent(const Subject& subject) {
  constexpr int room_for_jitter = 8;
  return subject.rule.julia ||
         subject.at_finest(subject.spacing()).exponent - room_for_jitter < least_whole_order<T> / 2;
}

template <class T>
Scaled<T> narrowed(Wide number) {
  return {static_cast<T>(number.value), number.exponent};
}

/// The orbit is held once as it is computed, and again with its skips: on their way to the back end, and
/// there.
std::size_t most_reference_points(const Queue& queue, std::size_t held) {
  constexpr double table_bytes = sizeof(Complex<double>) + sizeof(WidePoint<double>) +
                                 2.0 * (sizeof(Skip<double>) + sizeof(Reach)) / points_in_a_block;
  constexpr double most_indexed = 1 << 29;
  const double free = free_host_memory() + 1.0 * sizeof(WidePoint<double>) * static_cast<double>(held);
  const double on_host = free / (sizeof(WidePoint<double>) + 2 * table_bytes);
  return static_cast<std::size_t>(
      std::min({most_indexed, on_host, queue.on_gpu() ? free_gpu_memory() / table_bytes : on_host}));
}

}  // namespace

void Perturber::begin(const Subject& subject, Sampling sampling, Counts counts, bool in_double) {
  // Each doubling of the reference's distance costs one bit of the differences.
  const double farthest = in_double ? 64 : 2;
  subject_ = subject;
  sampling_ = sampling;
  counts_ = counts;
  in_double_ = in_double;
  seen_ = {};

  const bool is_kept = reference_ && reference_->can_serve(subject, farthest);
  if (!is_kept) {
    reference_ = std::make_unique<Reference>(subject);
  }
  offset_ = reference_->offset_of(subject);
  has_reference_ = reference_->is_long_enough(subject);
  if (!is_kept || !has_reference_) {
    tables_ = {};
  }
}

void Perturber::advance() {
  if (!has_reference_) {
    extend_reference();
  }
  if (has_reference_) {
    in_double_ ? advance_pixels<double>() : advance_pixels<float>();
  }
}

bool Perturber::is_extended() const {
  return in_double_ ? needs_own_exponent<double>(subject_) : needs_own_exponent<float>(subject_);
}

void Perturber::extend_reference() {
  constexpr double slice_seconds = 0.02;
  constexpr std::size_t always_fits = 1 << 19;
  const std::size_t held = reference_->size();
  const auto scope = queue_.measure_on_host({.name = "reference"});
  reference_->extend(subject_, slice_seconds,
                     held < always_fits / 2 ? 8 * always_fits : most_reference_points(queue_, held));
  has_reference_ = reference_->is_long_enough(subject_);
}

template <class T>
Perturber::Tables<T>& Perturber::tables() {
  if (auto* ready = std::get_if<Tables<T>>(&tables_)) {
    return *ready;
  }
  tables_ = {};
  std::vector<Complex<T>> points(reference_->size());
  std::vector<WidePoint<T>> wide_points(points.size());
  SkipTable<T> table;
  {
    const auto scope = queue_.measure_on_host({.name = "approximation"});
    for (std::size_t i = 0; i < points.size(); ++i) {
      const auto& [re, im, margin] = (*reference_)[i];
      wide_points[i] = {narrowed<T>(re), narrowed<T>(im), narrowed<T>(margin)};
      points[i] = {in_scale(wide_points[i].re), in_scale(wide_points[i].im)};
    }
    table = make_skips<T>(*reference_);
  }

  int tracks = tracks_on_cpu();
  if constexpr (built_with_cuda) {
    tracks = queue_.on_gpu() ? tracks_on_gpu() : tracks;
  }
  return tables_.emplace<Tables<T>>(Tables<T>{{queue_, points},
                                              {queue_, wide_points},
                                              {queue_, table.skips},
                                              {queue_, table.reaches},
                                              table.widest_reach,
                                              {queue_, static_cast<std::size_t>(tracks)}});
}

template <class T>
Course<T> Perturber::course(const Tables<T>& tables) const {
  const Rule& rule = subject_.rule;
  const Wide spacing = subject_.spacing();
  const double escape_norm = square(rule.escape_radius);
  const bool grazes = escape_norm <= leaving_norm;
  constexpr double doubt = 16 * std::numeric_limits<T>::epsilon();
  return {
      .points = tables.points.data(),
      .wide_points = tables.wide_points.data(),
      .skips = tables.skips.data(),
      .reaches = tables.reaches.data(),
      .blocks = rule.approximation ? tables.skips.count() / 2 : 0,
      .legs = reference_->legs(),
      .width = subject_.width,
      .rows = subject_.height - sampling_.rows_above - sampling_.rows_below,
      .sampling = sampling_,
      .axes = (subject_.axes * spacing.value).as<T>(),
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
      .skipping_norm = rule.approximation ? power_of_two<T>(2 * tables.widest_reach + 2) : 0,
      .least_plain_order = is_extended() ? least_whole_order<T> / rule.law.power : 2 * exponent_of_zero,
      .counts = counts_,
  };
}

template <class T>
void Perturber::advance_pixels() {
  Tables<T>& ready = tables<T>();
  if (tally_.size() == 0) {
    tally_ = {queue_, 1};
  }
  if (seen_.slots_taken == 0) {
    tally_.zero();
    ready.tracks.zero();
  }
  const Course<T> shared = course(ready);
  {
    const auto scope = queue_.measure({.name = "iterate", .double_share = in_double_ ? 1.0 : 0.0});
    if (!queue_.on_gpu()) {
      perturb_on_cpu(shared, ready.tracks.data(), ready.tracks.count(), tally_.data());
    } else if constexpr (built_with_cuda) {
      perturb_on_gpu(queue_, shared, ready.tracks.data(), ready.tracks.count(), tally_.data());
    }
  }
  const Tally before =
      std::exchange(seen_, *static_cast<const Tally*>(queue_.read_back(tally_.data(), sizeof(Tally))));
  constexpr double bytes_written = sizeof(std::int32_t) + sizeof(float);
  queue_.add_work({.name = "iterate",
                   .bytes = bytes_written * static_cast<double>(seen_.pixels_done - before.pixels_done),
                   .flops = static_cast<double>(seen_.flops - before.flops)});
}

}  // namespace warpglass::fractal
