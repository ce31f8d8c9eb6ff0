#pragma once

#include <array>
#include <cstddef>
#include <optional>

namespace warpglass {

/// A CUDA IPC memory handle, by which other processes of this machine open GPU memory.
using IpcHandle = std::array<char, 64>;

struct IpcMemory {
  void* data = nullptr;
  IpcHandle ipc_handle{};
};

/// Allocates GPU memory for CUDA IPC. Returns nothing if the driver cannot share it. It is never freed,
/// because CUDA forbids that while another process has it open, and a failed process never closes it.
std::optional<IpcMemory> allocate_ipc_memory(std::size_t bytes);

/// Opens another process's GPU memory. Returns null if this process's GPU cannot reach it.
const void* open_ipc_memory(const IpcHandle& ipc_handle);

}  // namespace warpglass
