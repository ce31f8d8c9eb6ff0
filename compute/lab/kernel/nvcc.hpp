#pragma once

#include <string>
#include <vector>

namespace warpglass::lab {

struct NvccRun {
  bool has_succeeded = false;
  std::string log;
};

/// Runs the CUDA Toolkit's compiler, which unlike NVRTC takes host code too. It looks for headers around
/// `source`. Throws Unavailable without it.
NvccRun run_nvcc(const std::string& source, std::vector<std::string> arguments);

/// Builds a whole program from one file, for this computer's GPU, with optimization and source lines. It
/// links the toolkit's libraries whose headers the file includes. Throws InputError with the compiler's
/// messages.
void build_program(const std::string& source, const std::vector<std::string>& options,
                   const std::string& program);

}  // namespace warpglass::lab
