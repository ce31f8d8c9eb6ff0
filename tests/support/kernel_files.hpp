#pragma once

#include <string>

#include "compute/core/math/host_device.hpp"
#include "tests/support/files.hpp"

#define SKIP_WITHOUT_NVRTC()                  \
  if (!::warpglass::built_with_cuda) {        \
    GTEST_SKIP() << "this build has no CUDA"; \
  }

namespace warpglass::test {

/// Writes k.toml and k.cu, and returns the first. `body` is line 4 of a kernel `k(in, out, n)`, with `i` as
/// the thread's index, and `doubled` is a right kernel beside it. `tables` end the file, from line 23.
inline std::string write_kernel(const ScratchFolder& folder, const std::string& body,
                                const std::string& tables = "") {
  folder.write("k.cu", R"(#include <cuda_runtime.h>
__global__ void k(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  )" + body + R"(
}
extern "C" __global__ void doubled(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] + in[i];
}
)");
  return folder.write("k.toml", R"(format = 1
[kernel]
source = "k.cu"
name = "k"
size = [1000]
block = [128]

[tune]
block_x = [64, 128, 256]

[[argument]]
name = "in"
kind = "input"

[[argument]]
name = "out"
kind = "output"

[[argument]]
name = "n"
kind = "size"

)" + tables);
}

inline constexpr const char* right_body = "if (i < n) out[i] = 2 * in[i];";

}  // namespace warpglass::test
