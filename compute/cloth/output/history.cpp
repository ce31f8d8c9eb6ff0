#include "compute/cloth/output/history.hpp"

namespace warpglass::cloth {
namespace {

struct HistoryColumn {
  const char* path;
  const char* units;
  double History::HistorySample::* field;
};

using Moment = History::HistorySample;

constexpr std::array<HistoryColumn, 7> history_columns{
    {{"/history/time", "s", &Moment::time},
     {"/history/kinetic_energy", "J", &Moment::kinetic},
     {"/history/gravitational_energy", "J", &Moment::gravitational},
     {"/history/elastic_energy", "J", &Moment::elastic},
     {"/history/top_speed", "m/s", &Moment::top_speed},
     {"/history/solver_iterations", "1", &Moment::iterations},
     {"/history/newton_iterations", "1", &Moment::newton_iterations}}};

}  // namespace

History::History(std::int64_t steps) : steps_(steps), interval_(1 + steps / 100'000) {}

History::History(const StoredData& data) : History(0) {
  for (const HistoryColumn& each : history_columns) {
    const std::vector<double> values = data.values(each.path);
    moments_.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      moments_[i].*each.field = values[i];
    }
  }
}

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
  for (const HistoryColumn& each : history_columns) {
    results.datasets.push_back({each.path, each.units, {moments_.size()}, column(each.field)});
  }
}

}  // namespace warpglass::cloth
