#pragma once

// CUPTI's activity records, each of which is sent as Work.

#include "compute/recorder/records.hpp"

namespace warpglass::recorder {

/// A kernel's number. It is sent the first time, with its first source line.
std::uint32_t number_kernel(const char* symbol, const Kernel& kernel);

/// Starts tracing kernels, copies, memsets and NVTX ranges.
void trace_activities();

/// Starts tracing page faults and migrations, where the system has them. Call it after cuInit.
void trace_managed_memory();

/// Sends the buffers whose records are all complete or, if forced, every complete record. A forced flush
/// loses the work that is still queued.
void flush_activities(bool forced);

}  // namespace warpglass::recorder
