#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "compute/core/device/buffer.hpp"

namespace warpglass {

/// Serializes state to or from a checkpoint, so that one function serves for saving and restoring.
class StateArchive {
 public:
  virtual ~StateArchive() = default;

  virtual bool loading() const = 0;
  virtual void host_bytes(void* memory, std::size_t bytes) = 0;
  virtual void device_bytes(void* memory, std::size_t bytes) = 0;

  /// Serializes a container's size, and returns it. A size that the checkpoint is too short for is refused.
  virtual std::size_t count(std::size_t items, std::size_t item_bytes) = 0;

  template <class T>
  void value(T& item) {
    static_assert(std::is_trivially_copyable_v<T>);
    host_bytes(&item, sizeof(T));
  }

  template <class Container>
  void list(Container& items) {
    items.resize(count(items.size(), sizeof(items[0])));
    host_bytes(items.data(), items.size() * sizeof(items[0]));
  }

  template <class T>
  void buffer(Buffer<T>& items) {
    device_bytes(items.data(), items.size() * sizeof(T));
  }
};

}  // namespace warpglass
