#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "compute/core/errors.hpp"

namespace warpglass {

inline void check_cuda(cudaError_t status, const char* doing) {
  if (status != cudaSuccess) {
    cudaGetLastError();  // or it would surface again in an unrelated call
    throw RunError(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status));
  }
}

}  // namespace warpglass
