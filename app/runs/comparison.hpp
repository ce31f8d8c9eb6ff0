#pragma once

#include <memory>

#include "compute/io/data/measurement.hpp"
#include "compute/io/results/stored_run.hpp"

namespace warpglass {

/// Where some of a plot's curves come from: a stored run, a measurement or, with neither, the plot itself.
struct CurveSource {
  std::string label;
  std::shared_ptr<const StoredRun> run;
  std::shared_ptr<const Measurement> measurement;
};

/// A plot with the curves of each source, in their order. A run gives those of its plot with this title or,
/// if it has none, of its only one of that kind. Throws InputError.
Plot compared(const Plot& plot, const std::string& title, const std::vector<CurveSource>& sources);

}  // namespace warpglass
