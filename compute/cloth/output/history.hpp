#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compute/core/run/presentation.hpp"

namespace warpglass::cloth {

/// The energies and solver statistics of each time step, for the plots and for /history in data.h5.
class History {
 public:
  struct HistorySample {
    double time;
    double kinetic;
    double gravitational;
    double elastic;
    double top_speed;
    double iterations;
    double newton_iterations;
  };

  /// A long run keeps only every nth step, so that its history stays small.
  explicit History(std::int64_t steps);
  /// Reads what `add_results` stored.
  explicit History(const StoredData& data);

  void record(std::int64_t step, const HistorySample& moment);
  void clear() { moments_.clear(); }

  static std::vector<std::string> plot_titles() { return {"Energy", "Top speed", "Solver iterations"}; }
  Plot plot(std::size_t index) const;
  void add_results(Results& results) const;

 private:
  std::vector<double> column(double HistorySample::* field) const;

  std::int64_t steps_;
  std::int64_t interval_;
  std::vector<HistorySample> moments_;
};

}  // namespace warpglass::cloth
