#pragma once

#include "compute/core/device/buffer.hpp"
#include "compute/lab/kernel/argument_values.hpp"

namespace warpglass::lab {

/// A kernel's arguments on the GPU. Each buffer has a copy to restore it from, and a guard zone at each end.
class DeviceArguments {
 public:
  /// Throws InputError, before it allocates anything, if they do not fit.
  DeviceArguments(Queue& queue, const std::vector<Argument>& arguments);

  /// The argument pointers, as cuLaunchKernel takes them.
  void** pointers() { return pointers_.data(); }

  void restore_all();
  void restore_inouts();

  /// A buffer's contents, until the next call.
  std::span<const std::byte> read(std::size_t argument);

  /// Describes the first buffer that was written out of bounds, if any.
  std::optional<std::string> overrun();

 private:
  struct Slot {
    Bytes value;  ///< The scalar, or the buffer's address.
    Buffer<std::byte> live;
    Buffer<std::byte> pristine;
  };

  void restore(const Slot& slot);

  Queue& queue_;
  const std::vector<Argument>& arguments_;
  std::vector<Slot> slots_;
  std::vector<void*> pointers_;
};

}  // namespace warpglass::lab
