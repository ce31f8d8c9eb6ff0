#pragma once

// The source lines of kernels that were compiled with -lineinfo.

#include <cstdint>
#include <map>
#include <string_view>

#include "compute/core/timing/counters.hpp"

namespace warpglass::recorder {

/// Keeps a copy of a module that is being loaded, if it has a line table.
void keep_if_it_has_lines(std::string_view cubin);

bool has_lines(const char* symbol);

/// Sums counts by source line, given each instruction's offset, and sends a KernelLine for each line.
void send_kernel_lines(const char* symbol, const std::map<std::uint32_t, LineCounters>& instructions);

}  // namespace warpglass::recorder
