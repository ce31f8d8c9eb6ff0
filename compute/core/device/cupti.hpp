#pragma once

// CUPTI, which is loaded on the first call. Its functions throw Unavailable without it.

#include <cupti.h>

#include <string>

#include "compute/core/device/shared_library.hpp"

/// A function of CUPTI, which is looked up once.
#define WG_CUPTI(function)                                                \
  ([] {                                                                   \
    static const auto loaded = WG_LOADED(::warpglass::cupti(), function); \
    return loaded;                                                        \
  }())

/// Calls a function of CUPTI, and throws Unavailable if it fails.
#define WG_CHECK_CUPTI(function, ...) ::warpglass::check_cupti(WG_CUPTI(function)(__VA_ARGS__), #function)

namespace warpglass {

inline const SharedLibrary& cupti() {
  static const std::string name = "libcupti.so." + std::to_string(CUDA_VERSION / 1000);
  static const SharedLibrary library(
      {name, WARPGLASS_CUDA_LIBRARIES "/" + name, WARPGLASS_CUDA_LIBRARIES "/../extras/CUPTI/lib64/" + name,
       "/usr/local/cuda/lib64/" + name, "/usr/local/cuda/extras/CUPTI/lib64/" + name});
  return library;
}

inline void check_cupti(CUptiResult status, const char* function) {
  if (status == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) {
    throw Unavailable("the driver keeps them for administrators (see NVreg_RestrictProfilingToAdminUsers)");
  }
  if (status != CUPTI_SUCCESS) {
    const char* text = "an unknown error";
    WG_CUPTI(cuptiGetResultString)(status, &text);
    throw Unavailable(std::string(function) + " gave " + text);
  }
}

}  // namespace warpglass
