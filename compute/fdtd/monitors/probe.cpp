#include "compute/fdtd/monitors/probe.hpp"

#include <algorithm>

#include "compute/core/device/launch.hpp"
#include "compute/fdtd/results/plots.hpp"

namespace warpglass::fdtd {
namespace {

constexpr std::array component_names{"ex", "ey", "ez", "hx", "hy", "hz"};

}  // namespace

std::vector<double> Probe::times() {
  std::vector<double> all(trace(0).size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = static_cast<double>(i + 1) * model_.grid.time_step;
  }
  return all;
}

/// H at E's time is the mean of the half steps around it, and the last of those is not computed yet.
std::vector<double> Probe::trace(int component) {
  std::vector<double> values = traces_.channel(monitor_, component);
  if (component < 3 || values.empty()) {
    return values;
  }
  for (std::size_t i = 0; i + 1 < values.size(); ++i) {
    values[i] = 0.5 * (values[i] + values[i + 1]) / vacuum_impedance;
  }
  launch(queue_, sampling("plot", field_components), {field_components},
         SampleProbe{fields_, place(), last_.data()});
  last_.merge();
  values.back() = last_.at(component) / vacuum_impedance;
  return values;
}

std::vector<std::string> Probe::plot_titles() const {
  return probe_titles(monitor_.name);
}

Plot Probe::plot(std::size_t index) {
  const auto column = [this](const std::string& name) {
    const auto component = std::ranges::find(component_names, name) - component_names.begin();
    return component < field_components ? trace(static_cast<int>(component)) : times();
  };
  return probe_plot(column, band_of_sources(model_.sources), model_.steps_between_samples(), index);
}

void Probe::add_results(Results& results) {
  Table& table = results.tables.emplace_back(Table{monitor_.name, {{"time_s", "s"}}});
  for (int component = 0; component < field_components; ++component) {
    table.columns.push_back({component_names.at(component), component < 3 ? "V/m" : "A/m", trace(component)});
  }
  table.columns.front().values = times();
}

}  // namespace warpglass::fdtd
