#include "compute/fdtd/monitors/energy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "compute/core/text.hpp"

namespace warpglass::fdtd {
namespace {

/// The interval that gives about a thousand energy sums in a run. A sum costs up to 20 time steps, which only
/// a small grid, or a short run, can afford often.
std::int64_t steps_between_sums(const FieldModel& model, std::int64_t steps) {
  const std::int64_t minimum = model.grid.count() > 1e5 || (model.tolerance > 0 && steps > 1500) ? 128 : 32;
  return std::max(minimum, steps / (model.stop_share > 0 ? 200'000 : 2000) * 2);
}

/// Energy stored in poles or in the PML may return to the grid, but not by this factor.
constexpr double regrowth = 1e4;

}  // namespace

Energy::Energy(const FieldModel& model, Queue& queue)
    : model_(model),
      queue_(queue),
      driven_steps_(static_cast<std::int64_t>(
          std::min(model.quiet_time() / model.grid.time_step, static_cast<double>(model.expected_steps)))),
      interval_(steps_between_sums(model, model.expected_steps)) {
  const Source* source = model.reference();
  if (source == nullptr || !source->pulse.steady || model.tolerance > 0) {
    return;
  }
  // The energy swings at twice the frequency, so two sums a quarter of a period apart give its mean.
  const auto quarter =
      std::llround(std::min(0.25 / (source->pulse.center_frequency * model.grid.time_step), 1e12));
  const auto first = std::llround(std::max(model.window_start() / model.grid.time_step, 1.0));
  settling_steps_ = {first, first + quarter, model.steps - quarter, model.steps};
}

std::int64_t Energy::next_stop(std::int64_t steps) const {
  // The sums come more often during a pulse, or a long run would miss its peak.
  // With no duration, the intervals grow with the run.
  const auto sums_so_far = static_cast<std::uint64_t>(model_.tolerance > 0 ? steps / interval_ / 64 : 0);
  std::int64_t next =
      next_multiple(steps, interval_ * static_cast<std::int64_t>(std::bit_floor(sums_so_far + 1)));
  if (const std::int64_t sooner = next_multiple(steps, steps_between_sums(model_, driven_steps_));
      sooner <= driven_steps_) {
    next = std::min(next, sooner);
  }
  for (const std::int64_t step : settling_steps_) {
    next = step > steps ? std::min(next, step) : next;
  }
  return next;
}

double Energy::drift() const {
  std::array<double, 2> sums{};
  for (std::size_t i = 0; i < settling_steps_.size(); ++i) {
    const auto found = std::find(times_.begin(), times_.end(),
                                 static_cast<double>(settling_steps_[i]) * model_.grid.time_step);
    sums.at(i / 2) += found != times_.end() ? joules_[found - times_.begin()] : 0;
  }
  return sums[1] > 0 ? std::abs(sums[0] / sums[1] - 1) : 0;
}

void Energy::record(const Fields& fields, std::int64_t steps) {
  if (steps != next_stop(steps - 1) && steps != model_.steps) {
    return;
  }
  const Grid& grid = fields.grid;
  const PlaneRange& owned = fields.owned;
  const int first = std::max(grid.layers.x, owned.first);
  Vec3i inside = grid.interior() + fields.folding.magnetic_high.as<int>();
  inside.x = std::max(0, std::min(grid.layers.x + inside.x, owned.first + owned.count) - first);
  constexpr double flops_in_double = 15;
  constexpr double flops = flops_of_h + flops_in_double;
  const double cells = 1.0 * inside.x * inside.y * inside.z;
  const Totals own =
      reduce(queue_,
             {.name = "energy",
              .bytes = bytes_per_cell * cells,
              .flops = flops * cells,
              .double_share = flops_in_double / flops},
             grid.flat ? Extent{inside.y, inside.x, 16384} : Extent{inside.z, inside.x * inside.y, 16384},
             CellEnergy{fields, {first, grid.layers.y, grid.layers.z}, inside.y});
  const Totals totals = total_of(queue_.ranks().all_gather(own));
  const double unit = 0.5 * fields.folding.copies() * vacuum_permittivity * grid.cell * grid.cell * grid.cell;
  times_.push_back(static_cast<double>(steps) * grid.time_step);
  joules_.push_back(unit * rounded_sum(totals.sums[0] + totals.sums[1]));
  peak_ = std::max(peak_, joules_.back());

  // A field that has decayed, and then grows past its peak, has a late-time instability in the PML.
  const bool quiet = times_.back() > model_.quiet_time();
  peak_while_driven_ = quiet && peak_while_driven_ > 0 ? peak_while_driven_ : peak_;
  const bool regrown = times_.size() > 1 && times_[times_.size() - 2] > model_.quiet_time() &&
                       joules_.back() > regrowth * peak_while_driven_;

  // An unstable mode grows with electric and magnetic terms that cancel, long before it overflows.
  const bool unstable = model_.courant_factor > 1;
  if (regrown && !unstable) {
    throw RunError(
        fmt::format("The run diverged by step {}, at {}. A PML can amplify the backward waves of a plasma or "
                    "a tilted crystal: keep such materials out of it.",
                    steps, with_prefix(times_.back(), "s")));
  }
  if (!std::isfinite(joules_.back()) || (unstable && unit * totals.sums[0] > 100 * peak_)) {
    throw RunError(fmt::format(
        "The run diverged by step {}, at {}. {}", steps, with_prefix(times_.back(), "s"),
        unstable ? "Set time.courant below 1." : "The fields overflowed: lower the sources' amplitudes."));
  }
}

void Energy::rewind() {
  times_.clear();
  joules_.clear();
  peak_ = peak_while_driven_ = 0;
}

void Energy::serialize(StateArchive& archive) {
  archive.list(times_);
  archive.list(joules_);
  archive.value(peak_);
  archive.value(peak_while_driven_);
}

bool Energy::has_decayed() const {
  return !times_.empty() && times_.back() >= model_.quiet_time() && remaining_share() < model_.stop_share;
}

Plot Energy::plot(std::size_t /*index*/) {
  return energy_plot(times_, joules_);
}

void Energy::add_results(Results& results) {
  results.datasets.push_back({"/_energy/time_s", "s", {times_.size()}, times_});
  results.datasets.push_back({"/_energy/energy_j", "J", {joules_.size()}, joules_});
}

}  // namespace warpglass::fdtd
