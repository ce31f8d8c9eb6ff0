#pragma once

// CUPTI's activity records, each of which is sent as Work.

namespace warpglass::recorder {

/// Starts tracing kernels, copies, memsets and NVTX ranges.
void trace_activities();

/// Starts tracing page faults and migrations, where the system has them. Call it after cuInit.
void trace_managed_memory();

/// Sends the buffers whose records are all complete or, if forced, every complete record. A forced flush
/// loses the work that is still queued.
void flush_activities(bool forced);

}  // namespace warpglass::recorder
