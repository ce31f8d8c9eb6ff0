#pragma once

#include "compute/core/run/run.hpp"

namespace warpglass::sweep {

/// A named scalar that describes a run.
struct Metric {
  std::string name;
  std::string units;
  double value = 0;
};

inline constexpr std::size_t max_metrics = 2000;

/// Whether a metric measures the cost of a run, which does not converge.
bool is_cost(std::string_view name);

/// The metrics `seconds`, `rate`, `steps` and `stage.NAME.ms`.
std::vector<Metric> cost_metrics(const Run& run, const std::vector<FrameTiming>& timings);

/// Metrics of the results. A single value keeps its name, such as `sar.power_w`. Longer columns and datasets
/// give statistics of their finite values, such as `probe.ex.max`.
std::vector<Metric> result_metrics(const Results& results);

/// The peak of each curve in the simulation's plots, such as a spectrum's resonance.
std::vector<Metric> plot_metrics(Simulation& simulation);

}  // namespace warpglass::sweep
