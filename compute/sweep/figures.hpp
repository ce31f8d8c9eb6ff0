#pragma once

#include "compute/core/run.hpp"

namespace warpglass::sweep {

/// One number about a run.
struct Figure {
  std::string name;
  std::string units;
  double value = 0;
};

inline constexpr std::size_t most_figures = 2000;

/// Whether a figure measures the cost of a run, which does not converge.
bool is_cost(std::string_view name);

/// `seconds`, `rate`, `steps`, and `stage.NAME.ms`.
std::vector<Figure> cost_figures(const Run& run, const std::vector<FrameTiming>& timings);

/// A single value keeps its name, such as `sar.power_w`. Longer columns and datasets give statistics, such as
/// `probe.ex.max`, which leave out what is not finite.
std::vector<Figure> result_figures(const Results& results);

/// Where each curve of the simulation's plots is highest, such as a spectrum's resonance.
std::vector<Figure> plot_figures(Simulation& simulation);

}  // namespace warpglass::sweep
