#pragma once

#include <map>
#include <optional>
#include <string>

#include "compute/core/timing/timeline.hpp"
#include "compute/recorder/records.hpp"

namespace warpglass::lab::profiler {

/// Turns the GPU's work into frame timings while the program still runs.
class LiveMeter {
 public:
  /// `symbol` is a kernel's.
  void add(int process, const recorder::Work& work, const std::string& symbol);

  /// The mean frame since the last call, if any work has finished. A frame is one launch of the rarest kernel
  /// that recurs. The longest kernels have stages of their own, and so has the time that the GPU is idle.
  std::optional<FrameTiming> take();

 private:
  struct Total {
    StageTiming stage;
    bool is_kernel = false;
    bool has_run_before = false;
  };

  std::map<std::tuple<int, recorder::WorkKind, std::uint32_t>, Total> totals_;
  std::int64_t start_ = 0;
  std::int64_t end_ = 0;
  double frames_ = 0;
};

}  // namespace warpglass::lab::profiler
