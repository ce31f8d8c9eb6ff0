#pragma once

#include "compute/lab/profile/record/collector.hpp"

namespace warpglass::lab::profiler {

/// Merges the processes' events into one recording: it joins work to its calls, and gives both their source
/// lines. It empties `events`. `origin` is the program's start.
void assemble(const std::vector<ProcessTables>& processes, EventStore& events, std::int64_t origin,
              Recording& into);

}  // namespace warpglass::lab::profiler
