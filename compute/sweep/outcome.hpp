#pragma once

#include <map>

#include "compute/sweep/convergence.hpp"
#include "compute/sweep/metrics.hpp"
#include "compute/sweep/plan.hpp"

namespace warpglass::sweep {

/// What the runs of a plan have given so far.
class Outcome {
 public:
  struct Row {
    std::string folder;
    bool finished = false;
    std::string error;
    std::vector<std::string> warnings;
  };

  /// The convergence along one axis, with the others at the values of `first_run`.
  struct Study {
    std::size_t axis = 0;
    std::size_t first_run = 0;
    std::optional<Convergence> fit;
  };

  explicit Outcome(Plan plan);

  const Plan& plan() const { return plan_; }
  std::vector<Row>& rows() { return rows_; }
  const std::vector<Row>& rows() const { return rows_; }
  std::size_t finished() const;

  /// Marks the run finished. Metrics past `max_metrics`, and those that are not finite, are dropped.
  void record(std::size_t run, const std::vector<Metric>& metrics);

  /// A column for each metric, with NaN where a run has not given it.
  const std::vector<Column>& columns() const { return columns_; }

  /// Throws InputError, with a suggestion, for an unknown name.
  const Column& column(const std::string& name) const;

  /// The names of metrics that differ between the runs, converging ones first, and then the time.
  std::vector<std::string> notable_names(std::size_t max_results) const;

  /// Plots a metric against the first axis, with a curve for each combination of the others.
  Plot plot(const Column& column) const;

  std::vector<Study> studies(const Column& column) const;
  std::string describe(const Study& study, const Column& column) const;

 private:
  Plan plan_;
  std::vector<Row> rows_;
  std::vector<Column> columns_;
  std::map<std::string, std::size_t> column_of_;
};

}  // namespace warpglass::sweep
