#pragma once

// Both ends of the process that runs a user's kernel.

#include "app/cli/commands.hpp"
#include "compute/lab/kernel/kernel_file.hpp"
#include "compute/lab/measure/workbench.hpp"
#include "compute/lab/report/report.hpp"

namespace warpglass {

/// Measures every launch in child processes. A launch that faults or hangs gets a message, and a new child
/// goes on from the next. Throws InputError if the kernel does not compile or does not fit.
lab::Case benchInChildProcess(const lab::KernelFile& file, const BenchCommandOptions& options,
                              lab::Workbench& bench);

/// What `bench --first-launch` does.
void benchAsChildProcess(const BenchCommandOptions& options);

}  // namespace warpglass
