#pragma once

#include "compute/core/device/buffer.hpp"
#include "compute/lab/kernel/argument_values.hpp"
#include "compute/lab/kernel/loaded_kernel.hpp"

namespace warpglass::lab {

/// A kernel's arguments on the GPU. Each buffer has a copy to restore it from, and a guard zone at each end.
class DeviceArguments {
 public:
  /// Throws InputError, before it allocates anything, if they do not fit.
  DeviceArguments(Queue& queue, const KernelFile& file);

  /// The argument pointers, as cuLaunchKernel takes them.
  void** pointers() { return pointers_.data(); }
  const ConstantValues& constants() const { return constants_; }

  void restore_all();
  void restore_inouts();

  /// A buffer's contents, until the next call.
  std::span<const std::byte> read(std::size_t argument);

  /// Describes the first buffer that was written out of bounds, if any.
  std::optional<std::string> overrun();

 private:
  struct Storage {
    std::shared_ptr<const std::uint64_t> texture;
    Buffer<std::byte> live;
    Buffer<std::byte> pristine;
  };

  /// Puts an argument on the GPU, and returns the bytes that the kernel is given for it.
  Bytes place(std::size_t index, const Sides& size);
  void restore(const Storage& storage);

  Queue& queue_;
  const std::vector<Argument>& arguments_;
  std::vector<Storage> storage_;
  std::vector<Bytes> parameters_;
  std::vector<void*> pointers_;
  ConstantValues constants_;
};

}  // namespace warpglass::lab
