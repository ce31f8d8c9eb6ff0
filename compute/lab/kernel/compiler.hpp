#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compute/core/timing/timeline.hpp"
#include "compute/lab/kernel/kernel_file.hpp"

namespace warpglass::lab {

struct Compiled {
  std::string symbol;
  std::string ptx;
  std::string log;
  std::vector<char> cubin;
};

enum class Build : bool { optimized, debug };

/// Compiles a kernel, which needs no GPU. It uses NVRTC, or nvcc for a source that has host code or needs a
/// host's header. Throws Unavailable without them, and InputError with a diagnostic for each compiler error.
Compiled compile(const KernelSource& source, const std::vector<std::string>& options,
                 Build kind = Build::optimized);

// The remaining functions read the compiler's output.

/// Parses the log. Errors in the source get their line, and any other is reported at `source.where`.
std::vector<Diagnostic> diagnostics_in_log(std::string_view log, const KernelSource& source);

/// A stage with no time: the kernel's registers, spills and fraction of FP64 arithmetic.
StageTiming inspect(const Compiled& compiled);

}  // namespace warpglass::lab
