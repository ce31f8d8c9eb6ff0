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
  /// It works in one context of a process: the first in which it is used.
  static bool can_count_in(CUcontext context);

  /// Call this before any context is destroyed.
  static void leave(CUcontext context);

  explicit SassProfiler(CUcontext context);
  SassProfiler(const SassProfiler&) = delete;
  SassProfiler& operator=(const SassProfiler&) = delete;
  ~SassProfiler();

  /// One kernel's counts so far, by each instruction's offset in it.
  std::map<std::uint32_t, LineCounters> read(const char* symbol);

 private:
  CUcontext context_;
};

}  // namespace warpglass::recorder
