#pragma once

// Helpers for kernels that size their grid to the device, and opt in to more than 48 kB of shared memory.

#include "compute/core/device/cuda_check.hpp"
#include "compute/core/device/queue.hpp"

namespace warpglass {

template <cudaDeviceAttr attribute>
int device_attribute() {
  static const int value = [] {
    int device = 0;
    int found = 0;
    check_cuda(cudaGetDevice(&device), "asking about the GPU");
    check_cuda(cudaDeviceGetAttribute(&found, attribute, device), "asking about the GPU");
    return found;
  }();
  return value;
}

inline int multiprocessors() {
  return device_attribute<cudaDevAttrMultiProcessorCount>();
}

inline std::size_t max_shared_bytes() {
  return device_attribute<cudaDevAttrMaxSharedMemoryPerBlockOptin>();
}

template <class Kernel>
void allow_shared_memory(Queue& queue, Kernel* kernel, std::size_t bytes) {
  queue.load_kernel(reinterpret_cast<const void*>(kernel));
  check_cuda(
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(bytes)),
      "reserving shared memory");
}

/// Checks the launch that was just made, and records it on the timeline.
template <class Kernel>
void note_shared_launch(Queue& queue, Kernel* kernel, int blocks, int threads, std::size_t shared_bytes) {
  check_cuda(cudaGetLastError(), "launching a kernel");
  KernelFacts facts{.block_threads = threads, .blocks = 1.0 * blocks, .busy_threads = 1.0 * blocks * threads};
  facts.shared_bytes = static_cast<int>(shared_bytes);
  queue.note_launch(facts, reinterpret_cast<const void*>(kernel));
}

}  // namespace warpglass
