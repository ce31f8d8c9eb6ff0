#include "compute/cloth/output/history.hpp"

namespace warpglass::cloth {

History::History(std::int64_t steps) : steps_(steps), interval_(1 + steps / 100'000) {}

void History::record(std::int64_t step, const HistorySample& moment) {
  if (step % interval_ == 0 || step == steps_) {
    moments_.push_back(moment);
  }
}

std::vector<double> History::column(double HistorySample::* field) const {
  std::vector<double> values;
  values.reserve(moments_.size());
  for (const HistorySample& moment : moments_) {
    values.push_back(moment.*field);
  }
  return values;
}

Plot History::plot(std::size_t index) const {
  Plot plot{.x_label = "Time (s)", .x = column(&HistorySample::time)};
  if (index == 0) {
    plot.y_label = "Energy (J)";
    plot.series = {{"kinetic", column(&HistorySample::kinetic)},
                   {"gravity", column(&HistorySample::gravitational)},
                   {"elastic", column(&HistorySample::elastic)},
                   {"total"}};
    for (const HistorySample& moment : moments_) {
      plot.series.back().values.push_back(moment.kinetic + moment.gravitational + moment.elastic);
    }
  } else if (index == 1) {
    plot.y_label = "Top speed (m/s)";
    plot.series = {{"speed", column(&HistorySample::top_speed)}};
  } else {
    plot.y_label = "Iterations a step";
    plot.series = {{"conjugate gradients", column(&HistorySample::iterations)},
                   {"Newton", column(&HistorySample::newton_iterations)}};
  }
  return plot;
}

void History::add_results(Results& results) const {
  const auto add = [&](const std::string& name, const char* units, double HistorySample::* field) {
    results.datasets.push_back({"/history/" + name, units, {moments_.size()}, column(field)});
  };
  add("time", "s", &HistorySample::time);
  add("kinetic_energy", "J", &HistorySample::kinetic);
  add("gravitational_energy", "J", &HistorySample::gravitational);
  add("elastic_energy", "J", &HistorySample::elastic);
  add("top_speed", "m/s", &HistorySample::top_speed);
  add("solver_iterations", "1", &HistorySample::iterations);
  add("newton_iterations", "1", &HistorySample::newton_iterations);
}

}  // namespace warpglass::cloth
