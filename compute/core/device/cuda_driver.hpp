#pragma once

// CUDA's driver interface, for kernels that are compiled while the program runs.

#include <cuda.h>

#include <string>

#include "compute/core/device/shared_library.hpp"

#define WG_DRIVER(function) WG_LOADED(::warpglass::cuda_driver(), function)

namespace warpglass {

inline const SharedLibrary& cuda_driver() {
  static const SharedLibrary library({"libcuda.so.1"});
  return library;
}

inline std::string driver_message(CUresult status, const char* doing) {
  const char* text = "an unknown error";
  WG_DRIVER(cuGetErrorString)(status, &text);
  return std::string("CUDA failed while ") + doing + ": " + text;
}

inline void check_cuda(CUresult status, const char* doing) {
  if (status != CUDA_SUCCESS) {
    throw RunError(driver_message(status, doing));
  }
}

}  // namespace warpglass
