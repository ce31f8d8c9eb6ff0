#include "compute/sweep/outcome.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "compute/core/text.hpp"

namespace warpglass::sweep {
namespace {

std::pair<double, double> range_of(const Numbers& values) {
  std::pair<double, double> range{NAN, NAN};
  for (const double value : values) {
    range = {std::fmin(range.first, value), std::fmax(range.second, value)};
  }
  return range;
}

bool spans_decades(const Numbers& values) {
  const auto [minimum, maximum] = range_of(values);
  return minimum > 0 && maximum >= 100 * minimum;
}

/// Whether values differ by more than a float's rounding.
bool varies(const Numbers& values) {
  const auto [minimum, maximum] = range_of(values);
  return maximum - minimum > 1e-7 * std::max(maximum, -minimum);
}

/// Whether a metric only follows the grid or the time step, as line.z_m.max does.
bool is_coordinate(const Column& column) {
  return (column.units == "m" || column.units == "s") &&
         column.name.find("_" + column.units + ".") != std::string::npos;
}

}  // namespace

Outcome::Outcome(Plan plan) : plan_(std::move(plan)), rows_(plan_.size()) {}

std::size_t Outcome::finished() const {
  return std::ranges::count(rows_, true, &Row::finished);
}

void Outcome::record(std::size_t run, const std::vector<Metric>& metrics) {
  rows_.at(run).finished = true;
  for (const Metric& metric : metrics) {
    if (!std::isfinite(metric.value)) {
      continue;
    }
    if (columns_.size() < max_metrics && column_of_.try_emplace(metric.name, columns_.size()).second) {
      columns_.push_back({metric.name, metric.units, Numbers(rows_.size(), NAN)});
    }
    if (const auto found = column_of_.find(metric.name); found != column_of_.end()) {
      columns_[found->second].values[run] = metric.value;
    }
  }
}

const Column& Outcome::column(const std::string& name) const {
  if (const auto found = column_of_.find(name); found != column_of_.end()) {
    return columns_[found->second];
  }
  std::vector<std::string> known(columns_.size());
  std::ranges::transform(columns_, known.begin(), &Column::name);
  throw InputError({}, "--show", "there is no metric " + in_quotes(name) + ". " + suggestion(name, known));
}

std::vector<std::string> Outcome::notable_names(std::size_t max_results) const {
  // Converging metrics rank first, and among them those that have changed least.
  std::multimap<double, const Column*> ranked;
  for (const Column& column : columns_) {
    if (!is_cost(column.name) && !is_coordinate(column) && varies(column.values)) {
      const bool converges =
          std::ranges::any_of(studies(column), [](const Study& study) { return study.fit.has_value(); });
      const auto [minimum, maximum] = range_of(column.values);
      ranked.emplace(converges ? (maximum - minimum) / std::max(maximum, -minimum) : INFINITY, &column);
    }
  }
  std::vector<std::string> names;
  std::set<std::string> stems;
  for (const auto& [spread, column] : ranked) {
    if (names.size() < max_results && stems.insert(column->name.substr(0, column->name.find('.'))).second) {
      names.push_back(column->name);
    }
  }
  if (column_of_.contains("seconds")) {
    names.emplace_back("seconds");
  }
  return names;
}

Plot Outcome::plot(const Column& column) const {
  const Axis& axis = plan_.axes().front();
  std::vector<std::size_t> order(axis.values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return axis.positions[i]; });
  const auto in_order = [&](const Numbers& values, std::size_t first) {
    Numbers sorted(order.size());
    std::ranges::transform(order, sorted.begin(), [&](std::size_t i) { return values[first + i]; });
    return sorted;
  };

  const bool has_units = !column.units.empty() && column.units != "1";
  Plot plot{.x_label = axis.label,
            .y_label = column.name + (has_units ? " (" + column.units + ")" : ""),
            .log_x = spans_decades(axis.positions),
            .log_y = spans_decades(column.values),
            .x = in_order(axis.positions, 0)};
  for (std::size_t first = 0; first < rows_.size(); first += order.size()) {
    plot.series.push_back(
        {plan_.axes().size() > 1 ? plan_.describe(first, 0) : column.name, in_order(column.values, first)});
  }
  return plot;
}

std::vector<Outcome::Study> Outcome::studies(const Column& column) const {
  std::vector<Study> all;
  for (std::size_t axis = 0; axis < plan_.axes().size() && !is_cost(column.name); ++axis) {
    const Numbers& steps = plan_.axes()[axis].steps;
    for (std::size_t first = 0; first < rows_.size() && !steps.empty(); ++first) {
      if (plan_.index_along(axis, first) > 0) {
        continue;
      }
      std::vector<Sample> samples;
      Numbers values;
      for (std::size_t i = 0; i < steps.size(); ++i) {
        values.push_back(column.values[first + i * plan_.stride(axis)]);
        samples.push_back({steps[i], values.back()});
      }
      all.push_back({axis, first, varies(values) ? fit_convergence(samples) : std::nullopt});
    }
  }
  return all;
}

std::string Outcome::describe(const Study& study, const Column& column) const {
  const std::string others = plan_.describe(study.first_run, study.axis);
  const std::string subject = column.name + (others.empty() ? "" : ", with " + others + ",");
  const std::string& key = plan_.axes()[study.axis].key;
  if (!study.fit) {
    return fmt::format("{} shows no order in {}: that takes three runs that approach a limit from one side.",
                       subject, key);
  }
  return fmt::format("{} converges at order {:.2f} in {}, towards {:.7g}.", subject, study.fit->order, key,
                     study.fit->limit);
}

}  // namespace warpglass::sweep
