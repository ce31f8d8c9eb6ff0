#pragma once

#include "compute/lab/measure/trial.hpp"

namespace warpglass::lab {

/// Runs one more frame on the GPU, and adds hardware counters to its longest stages. Where they cannot be
/// read, the workbench keeps the reason.
void read_stage_counters(Trial& trial, Workbench& bench, FrameTiming& frame);

}  // namespace warpglass::lab
