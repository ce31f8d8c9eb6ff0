#pragma once

#include <functional>

#include "compute/core/queue.hpp"
#include "compute/lab/user/compiler.hpp"

namespace warpglass::lab {

/// The GPU cannot run a kernel in this shape. Unlike a fault, it leaves the context usable.
class LaunchRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct LoadedKernel {
  KernelFacts facts;

  /// Takes a pointer to each argument's value.
  std::function<void(Queue&, void** arguments)> launch;
};

/// Through the driver's library, which is loaded on the first call. `facts` are completed from it.
LoadedKernel load_kernel(const Compiled& compiled, const Launch& launch, KernelFacts facts);

/// Between two places on the GPU, as no stage.
void copy_on_gpu(Queue& queue, void* to, const void* from, std::size_t bytes);

}  // namespace warpglass::lab
