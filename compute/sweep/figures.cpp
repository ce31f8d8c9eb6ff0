#include "compute/sweep/figures.hpp"

#include <algorithm>
#include <cmath>

#include "compute/core/text.hpp"

namespace warpglass::sweep {
namespace {

using Figures = std::vector<Figure>;

struct Statistics {
  double count = 0;
  double sum = 0;
  double squares = 0;
  double least = INFINITY;
  double most = -INFINITY;
  std::size_t least_at = 0;
  std::size_t most_at = 0;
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
      found.least_at = value < found.least ? i : found.least_at;
      found.most_at = value > found.most ? i : found.most_at;
      found.least = std::min(found.least, value);
      found.most = std::max(found.most, value);
    }
  }
  return found;
}

void add_statistics(Figures& figures, const std::string& name, const std::string& units,
                    const Statistics& found) {
  if (found.count > 0) {
    figures.insert(figures.end(), {{name + ".max", units, found.most},
                                   {name + ".min", units, found.least},
                                   {name + ".mean", units, found.sum / found.count},
                                   {name + ".rms", units, std::sqrt(found.squares / found.count)}});
  }
}

/// Between the samples, by the parabola through an extreme one and its neighbours.
double place_of_extreme(const Numbers& x, const Numbers& y, std::size_t i) {
  if (i == 0 || i + 1 >= std::min(x.size(), y.size())) {
    return x.at(i);
  }
  const double before = (y[i] - y[i - 1]) / (x[i] - x[i - 1]);
  const double after = (y[i + 1] - y[i]) / (x[i + 1] - x[i]);
  const double place = std::lerp(x[i - 1] + x[i], x[i] + x[i + 1], before / (before - after)) / 2;
  return std::isfinite(place) ? place : x[i];
}

void add_column(Figures& figures, const Table& table, const Column& column) {
  constexpr std::size_t most_listed_rows = 8;
  const std::string name = table.name + "." + column.name;
  const Numbers& values = column.values;
  if (values.size() == 1) {
    figures.push_back({name, column.units, values.front()});
    return;
  }
  const Column& along = table.columns.front();
  const Statistics found = statistics_of(values);
  if (&column == &along || found.count == 0) {
    return;
  }
  add_statistics(figures, name, column.units, found);
  figures.push_back({name + ".last", column.units, values.back()});
  if (found.most > found.least) {
    figures.insert(figures.end(),
                   {{name + ".max_at", along.units, place_of_extreme(along.values, values, found.most_at)},
                    {name + ".min_at", along.units, place_of_extreme(along.values, values, found.least_at)}});
  }
  for (std::size_t row = 0; values.size() <= most_listed_rows && row < values.size(); ++row) {
    figures.push_back({name + "." + std::to_string(row), column.units, values[row]});
  }
}

/// "/history/energy" gives "history.energy", and "Spectrum of a" gives "spectrum_of_a".
std::string figure_name(std::string_view text) {
  std::string name = lower_case(text.substr(text.starts_with('/') ? 1 : 0));
  std::ranges::replace(name, '/', '.');
  std::ranges::replace(name, ' ', '_');
  std::erase_if(name,
                [](char letter) { return std::string_view(":,|()").find(letter) != std::string_view::npos; });
  return name;
}

/// "Frequency (GHz)" gives "GHz".
std::string units_in(const std::string& label) {
  const std::size_t open = label.rfind('(');
  return open != std::string::npos && label.ends_with(')') ? label.substr(open + 1, label.size() - open - 2)
                                                           : "";
}

template <class T>
void add_dataset(Figures& figures, const Dataset& dataset, const std::vector<T>& values) {
  const std::string name = figure_name(dataset.path);
  if (values.size() == 1) {
    figures.push_back({name, dataset.units, static_cast<double>(values.front())});
    return;
  }
  if (dataset.shape.size() == 2 && dataset.shape[1] == 3 && std::is_floating_point_v<T>) {
    for (const std::size_t axis : {2, 1, 0}) {
      add_statistics(figures, name + "." + "xyz"[axis], dataset.units, statistics_of(values, axis, 3));
    }
    return;
  }
  add_statistics(figures, name, dataset.units, statistics_of(values));
  if (dataset.shape.size() == 1 && !values.empty()) {
    figures.push_back({name + ".last", dataset.units, static_cast<double>(values.back())});
  }
}

}  // namespace

bool is_cost(std::string_view name) {
  return name == "seconds" || name == "rate" || name == "steps" ||
         (name.starts_with("stage.") && name.ends_with(".ms"));
}

std::vector<Figure> cost_figures(const Run& run, const std::vector<FrameTiming>& timings) {
  Figures figures{{"seconds", "s", run.seconds()},
                  {"rate", run.scene().type().rate_unit, run.rate()},
                  {"steps", "", static_cast<double>(run.progress().steps)}};
  for (const StageSummary& stage : summarize(timings)) {
    figures.push_back({"stage." + figure_name(stage.total.name) + ".ms", "ms", stage.total.milliseconds});
  }
  return figures;
}

std::vector<Figure> result_figures(const Results& results) {
  Figures figures;
  for (const Table& table : results.tables) {
    for (const Column& column : table.columns) {
      add_column(figures, table, column);
    }
  }
  for (const Dataset& dataset : results.datasets) {
    std::visit([&](const auto& values) { add_dataset(figures, dataset, values); }, dataset.values);
  }
  for (const Attribute& attribute : results.attributes) {
    const std::string name =
        figure_name(attribute.group + (attribute.group == "/" ? "" : "/") + attribute.name);
    if (const auto* number = std::get_if<double>(&attribute.value)) {
      figures.push_back({name, "", *number});
    } else if (const auto* count = std::get_if<std::int64_t>(&attribute.value)) {
      figures.push_back({name, "", static_cast<double>(*count)});
    }
  }
  return figures;
}

std::vector<Figure> plot_figures(Simulation& simulation) {
  Figures figures;
  const std::vector<std::string> titles = simulation.plot_titles();
  for (std::size_t index = 0; index < titles.size() && figures.size() < most_figures; ++index) {
    const Plot plot = simulation.plot(index);
    for (const Series& series : plot.series) {
      if (const Statistics found = statistics_of(series.values);
          found.count > 2 && found.most > found.least) {
        figures.push_back({figure_name("plot/" + titles[index] + "/" + series.name + "/max_at"),
                           units_in(plot.x_label), place_of_extreme(plot.x, series.values, found.most_at)});
      }
    }
  }
  return figures;
}

}  // namespace warpglass::sweep
