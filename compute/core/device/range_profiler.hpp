#pragma once

#include <cstdint>
#include <vector>

#include "compute/core/timing/counters.hpp"

struct CUpti_RangeProfiler_Object;

namespace warpglass {

/// Reads the hardware counters of the kernels that are launched in the current CUDA context while it lives.
/// CUPTI runs each launch several times, and restores the GPU's memory in between. Every function throws
/// Unavailable where counters are not permitted.
class RangeProfiler {
 public:
  explicit RangeProfiler(int max_launches);
  RangeProfiler(const RangeProfiler&) = delete;
  RangeProfiler& operator=(const RangeProfiler&) = delete;
  ~RangeProfiler();

  /// Stops counting, and returns the counters of each launch.
  std::vector<Counters> finish();

 private:
  struct Configuration;

  void start(int max_launches);
  void disable();

  const Configuration* configuration_ = nullptr;
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
  std::vector<std::uint8_t> data_;
};

}  // namespace warpglass
