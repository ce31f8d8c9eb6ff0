#pragma once

#include <functional>

#include "compute/core/device/queue.hpp"
#include "compute/lab/kernel/compiler.hpp"

namespace warpglass::lab {

/// The GPU cannot run a kernel in this shape. Unlike a fault, it leaves the context usable.
class LaunchRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct LoadedKernel {
  KernelFacts facts;

  /// Launches the kernel, given a pointer to each argument's value.
  std::function<void(Queue&, void** arguments)> launch;
};

/// Loads a cubin through the driver API, which is loaded on the first call. It completes `facts` from the
/// function's attributes.
LoadedKernel load_kernel(const Compiled& compiled, const Launch& launch, KernelFacts facts);

/// An untimed device-to-device copy.
void copy_on_gpu(Queue& queue, void* to, const void* from, std::size_t bytes);

}  // namespace warpglass::lab
