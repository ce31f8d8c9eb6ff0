#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "compute/core/errors.hpp"

namespace warpglass {

inline const char* advice_after(cudaError_t status) {
  if (status == cudaErrorMemoryAllocation) {
    return ". Close other programs that use the GPU, make the scene smaller, or use the CPU.";
  }
  const bool ruins_context = status == cudaErrorIllegalAddress || status == cudaErrorAssert ||
                             (status >= cudaErrorHardwareStackError && status <= cudaErrorLaunchFailure) ||
                             status == cudaErrorLaunchTimeout || status == cudaErrorECCUncorrectable;
  return ruins_context ? ". The GPU cannot be used again until Warpglass is restarted; the CPU still can."
                       : "";
}

inline void check_cuda(cudaError_t status, const char* doing) {
  if (status != cudaSuccess) {
    cudaGetLastError();  // clears the error, which an unrelated call would otherwise report
    throw RunError(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status) +
                   advice_after(status));
  }
}

}  // namespace warpglass
