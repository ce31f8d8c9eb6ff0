#pragma once

#include <map>

#include "app/runs/comparison.hpp"
#include "compute/sweep/outcome.hpp"

namespace warpglass {

/// A sweep's runs as the sources of one plot. It reads each run once.
class SweepCurves {
 public:
  static constexpr std::size_t maxRuns = 50;

  /// The finished runs, under their values. Of more than `maxRuns`, it takes evenly spaced ones. Throws
  /// InputError.
  std::vector<CurveSource> sources(const sweep::Outcome& outcome, const std::filesystem::path& folder);

 private:
  std::map<std::filesystem::path, std::shared_ptr<const StoredRun>> runs_;
};

}  // namespace warpglass
