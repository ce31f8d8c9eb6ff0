#pragma once

#include <array>
#include <cstddef>
#include <optional>

namespace warpglass {

/// Names GPU memory to the other processes of this machine.
using MemoryTicket = std::array<char, 64>;

struct LentMemory {
  void* data = nullptr;
  MemoryTicket ticket{};
};

/// Nothing if the driver cannot share memory. It lasts until the process ends, because CUDA forbids freeing
/// it while another process has it open, and one that fails cannot be waited for.
std::optional<LentMemory> lend_gpu_memory(std::size_t bytes);

/// Null if this process's GPU cannot reach it.
const void* borrow_gpu_memory(const MemoryTicket& ticket);

}  // namespace warpglass
