#pragma once

#include <functional>
#include <map>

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

/// The bytes of `__constant__` variables, by their symbols.
using ConstantValues = std::map<std::string, std::vector<std::byte>>;

/// Loads a cubin through the driver API, which is loaded on the first call. It completes `facts` from the
/// function's attributes.
LoadedKernel load_kernel(const Compiled& compiled, const Launch& launch, KernelFacts facts,
                         const ConstantValues& constants);

/// A texture object with a copy of an argument's values, in the shape `size` unless it is linear memory. It
/// takes the nearest texel, and clamps at its edges.
std::shared_ptr<const std::uint64_t> make_texture(const Argument& argument, const Sides& size,
                                                  const void* values);

/// An untimed device-to-device copy.
void copy_on_gpu(Queue& queue, void* to, const void* from, std::size_t bytes);

}  // namespace warpglass::lab
