#include "compute/fdtd/energy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/fdtd/kernels.hpp"

namespace warpglass::fdtd {
namespace {

/// A sum costs as much as a few steps, which only a small grid can afford often.
std::int64_t steps_between_sums(const Model& model) {
  const std::int64_t fewest = model.grid.count() > 1e5 ? 128 : 32;
  return std::max(fewest, model.steps / 1000);
}

}  // namespace

Energy::Energy(const Model& model, Queue& queue)
    : model_(model), queue_(queue), interval_(steps_between_sums(model)) {}

void Energy::record(const Fields& fields, std::int64_t steps) {
  if (steps % interval_ != 0 && steps != model_.steps) {
    return;
  }
  const Grid& grid = model_.grid;
  const Vec3i inside = grid.interior();
  constexpr double flops_in_double = 15;
  constexpr double flops = flops_of_h + flops_in_double;
  const double cells = 1.0 * inside.x * inside.y * inside.z;
  const Totals totals = reduce(queue_,
                               {.name = "energy",
                                .bytes = bytes_per_cell * cells,
                                .flops = flops * cells,
                                .double_share = flops_in_double / flops},
                               {inside.z, inside.x * inside.y, 16384}, CellEnergy{fields});
  const double unit = 0.5 * vacuum_permittivity * std::pow(grid.cell, 3);
  times_.push_back(static_cast<double>(steps) * grid.time_step);
  joules_.push_back(unit * (totals.sums[0] + totals.sums[1]));
  peak_ = std::max(peak_, joules_.back());

  // An unstable mode grows with electric and magnetic terms that cancel, long before it overflows.
  const bool unstable = model_.courant_factor > 1;
  if (!std::isfinite(joules_.back()) || (unstable && unit * totals.sums[0] > 100 * peak_)) {
    throw RunError(fmt::format(
        "The run diverged by step {}, at {}. {}", steps, with_prefix(times_.back(), "s"),
        unstable ? "Set time.courant below 1." : "The fields overflowed: lower the sources' amplitudes."));
  }
}

void Energy::rewind() {
  times_.clear();
  joules_.clear();
  peak_ = 0;
}

Plot Energy::plot(std::size_t /*index*/) {
  Plot plot{.x_label = "Time (ns)",
            .y_label = "Energy on the grid (J)",
            .log_y = true,
            .series = {{"energy", joules_}}};
  for (const double time : times_) {
    plot.x.push_back(1e9 * time);
  }
  return plot;
}

void Energy::add_results(Results& results) {
  results.datasets.push_back({"/_energy/time_s", "s", {times_.size()}, times_});
  results.datasets.push_back({"/_energy/energy_j", "J", {joules_.size()}, joules_});
}

}  // namespace warpglass::fdtd
