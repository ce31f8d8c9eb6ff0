#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compute/core/timeline.hpp"
#include "compute/lab/user/kernel_file.hpp"

namespace warpglass::lab {

struct Compiled {
  std::string symbol;
  std::string ptx;
  std::string log;
  std::vector<char> cubin;
};

/// With NVRTC, which is loaded on the first call and needs no GPU. Throws Unavailable without it, and
/// InputError with a problem for each of the compiler's errors.
Compiled compile(const KernelSource& source, const std::vector<std::string>& options);

// The rest reads what the compiler wrote.

/// Errors in the source get its line; any other is laid at `source.where`.
std::vector<Problem> problems_in_log(std::string_view log, const KernelSource& source);

/// A stage with no time: the kernel's registers, spills and share of double arithmetic.
StageTiming inspect(const Compiled& compiled);

/// Throws InputError if the arguments differ from the kernel's parameters in number, size or kind.
void require_matching_arguments(const Compiled& compiled, const KernelSource& source,
                                const std::vector<Argument>& arguments);

}  // namespace warpglass::lab
