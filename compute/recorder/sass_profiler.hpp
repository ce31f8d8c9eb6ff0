#pragma once

#include <cuda.h>

#include <cstdint>
#include <map>

#include "compute/core/timing/counters.hpp"

namespace warpglass::recorder {

/// Counts what each machine instruction does, in the kernels that are launched while it lives. CUPTI patches
/// them, which slows them down but runs them only once. The counts are all 0 while kernels are traced. Every
/// function may throw Unavailable.
class SassProfiler {
 public:
  /// The counter of each of CUPTI's metric IDs.
  using Metrics = std::map<std::uint64_t, double LineCounters::*>;

  explicit SassProfiler(CUcontext context);
  SassProfiler(const SassProfiler&) = delete;
  SassProfiler& operator=(const SassProfiler&) = delete;
  ~SassProfiler();

  /// One kernel's counts so far, by each instruction's offset in it.
  std::map<std::uint32_t, LineCounters> read(const char* symbol);

 private:
  CUcontext context_;
  Metrics counters_;
};

}  // namespace warpglass::recorder
