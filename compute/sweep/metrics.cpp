#include "compute/sweep/metrics.hpp"

#include <algorithm>
#include <cmath>

#include "compute/core/math/curve.hpp"
#include "compute/core/text.hpp"

namespace warpglass::sweep {
namespace {

using Figures = std::vector<Metric>;

struct Statistics {
  double count = 0;
  double sum = 0;
  double squares = 0;
  double minimum = INFINITY;
  double maximum = -INFINITY;
  std::size_t min_at = 0;
  std::size_t max_at = 0;
};

template <class T>
Statistics statistics_of(const std::vector<T>& values, std::size_t first = 0, std::size_t stride = 1) {
  Statistics found;
  for (std::size_t i = first; i < values.size(); i += stride) {
    const auto value = static_cast<double>(values[i]);
    if (std::isfinite(value)) {
      found.count += 1;
      found.sum += value;
      found.squares += value * value;
      found.min_at = value < found.minimum ? i : found.min_at;
      found.max_at = value > found.maximum ? i : found.max_at;
      found.minimum = std::min(found.minimum, value);
      found.maximum = std::max(found.maximum, value);
    }
  }
  return found;
}

void add_statistics(Figures& metrics, const std::string& name, const std::string& units,
                    const Statistics& found) {
  if (found.count > 0) {
    metrics.insert(metrics.end(), {{name + ".max", units, found.maximum},
                                   {name + ".min", units, found.minimum},
                                   {name + ".mean", units, found.sum / found.count},
                                   {name + ".rms", units, std::sqrt(found.squares / found.count)}});
  }
}

void add_column(Figures& metrics, const Table& table, const Column& column) {
  constexpr std::size_t max_listed_rows = 8;
  const std::string name = table.name + "." + column.name;
  const Numbers& values = column.values;
  if (values.size() == 1) {
    metrics.push_back({name, column.units, values.front()});
    return;
  }
  const Column& along = table.columns.front();
  const Statistics found = statistics_of(values);
  if (&column == &along || found.count == 0) {
    return;
  }
  add_statistics(metrics, name, column.units, found);
  metrics.push_back({name + ".last", column.units, values.back()});
  if (found.maximum > found.minimum) {
    metrics.insert(metrics.end(),
                   {{name + ".max_at", along.units, place_of_extreme(along.values, values, found.max_at)},
                    {name + ".min_at", along.units, place_of_extreme(along.values, values, found.min_at)}});
  }
  for (std::size_t row = 0; values.size() <= max_listed_rows && row < values.size(); ++row) {
    metrics.push_back({name + "." + std::to_string(row), column.units, values[row]});
  }
}

/// "/history/energy" gives "history.energy", and "Spectrum of a" gives "spectrum_of_a".
std::string metric_name(std::string_view text) {
  std::string name = lower_case(text.substr(text.starts_with('/') ? 1 : 0));
  std::ranges::replace(name, '/', '.');
  std::ranges::replace(name, ' ', '_');
  std::erase_if(name,
                [](char letter) { return std::string_view(":,|()").find(letter) != std::string_view::npos; });
  return name;
}

template <class T>
void add_dataset(Figures& metrics, const Dataset& dataset, const std::vector<T>& values) {
  const std::string name = metric_name(dataset.path);
  if (values.size() == 1) {
    metrics.push_back({name, dataset.units, static_cast<double>(values.front())});
    return;
  }
  if (dataset.shape.size() == 2 && dataset.shape[1] == 3 && std::is_floating_point_v<T>) {
    for (const std::size_t axis : {2, 1, 0}) {
      add_statistics(metrics, name + "." + "xyz"[axis], dataset.units, statistics_of(values, axis, 3));
    }
    return;
  }
  add_statistics(metrics, name, dataset.units, statistics_of(values));
  if (dataset.shape.size() == 1 && !values.empty()) {
    metrics.push_back({name + ".last", dataset.units, static_cast<double>(values.back())});
  }
}

}  // namespace

bool is_cost(std::string_view name) {
  return name == "seconds" || name == "rate" || name == "steps" ||
         (name.starts_with("stage.") && name.ends_with(".ms"));
}

std::vector<Metric> cost_metrics(const Run& run, const std::vector<FrameTiming>& timings) {
  Figures metrics{{"seconds", "s", run.seconds()},
                  {"rate", run.scene().type().rate_unit, run.rate()},
                  {"steps", "", static_cast<double>(run.progress().steps)}};
  for (const StageSummary& stage : summarize(timings)) {
    metrics.push_back({"stage." + metric_name(stage.total.name) + ".ms", "ms", stage.total.milliseconds});
  }
  return metrics;
}

std::vector<Metric> result_metrics(const Results& results) {
  Figures metrics;
  for (const Table& table : results.tables) {
    for (const Column& column : table.columns) {
      add_column(metrics, table, column);
    }
  }
  for (const Dataset& dataset : results.datasets) {
    std::visit([&](const auto& values) { add_dataset(metrics, dataset, values); }, dataset.values);
  }
  for (const Attribute& attribute : results.attributes) {
    const std::string name =
        metric_name(attribute.group + (attribute.group == "/" ? "" : "/") + attribute.name);
    if (const auto* number = std::get_if<double>(&attribute.value)) {
      metrics.push_back({name, "", *number});
    } else if (const auto* count = std::get_if<std::int64_t>(&attribute.value)) {
      metrics.push_back({name, "", static_cast<double>(*count)});
    }
  }
  return metrics;
}

std::vector<Metric> plot_metrics(Simulation& simulation) {
  Figures metrics;
  const std::vector<std::string> titles = simulation.plot_titles();
  for (std::size_t index = 0; index < titles.size() && metrics.size() < max_metrics; ++index) {
    const Plot plot = simulation.plot(index);
    for (const Series& series : plot.series) {
      if (const Statistics found = statistics_of(series.values);
          !plot.smith && found.count > 2 && found.maximum > found.minimum) {
        metrics.push_back({metric_name("plot/" + titles[index] + "/" + series.name + "/max_at"),
                           unit_in_label(plot.x_label),
                           place_of_extreme(plot.x, series.values, found.max_at)});
      }
    }
  }
  return metrics;
}

}  // namespace warpglass::sweep
