#pragma once

// NVRTC, which is loaded on the first call and needs no GPU. These throw Unavailable without it, and exist
// only in a build with CUDA.

#include <string>
#include <utility>
#include <vector>

namespace warpglass {

struct RuntimeSource {
  struct File {
    std::string name;
    std::string text;
  };

  File file;
  std::string kernel;  ///< The kernel's name, as the source would call it.
  std::vector<std::string> options;
  std::vector<File> headers;
};

struct RuntimeBuild {
  std::string symbol;  ///< The kernel's mangled name. Empty if compilation failed.
  std::string ptx;
  std::string log;
  std::vector<char> cubin;
};

/// The compute capability of this computer's GPU, or a usual one if it has none.
int target_capability();

/// Compiles to a cubin for this computer's GPU.
RuntimeBuild compile_at_run_time(const RuntimeSource& source);
std::pair<int, int> runtime_compiler_version();

}  // namespace warpglass
