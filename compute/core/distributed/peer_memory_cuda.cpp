#include <bit>

#include "compute/core/device/cuda_check.hpp"
#include "compute/core/distributed/peer_memory.hpp"

namespace warpglass {

std::optional<IpcMemory> allocate_ipc_memory(std::size_t bytes) {
  void* data = nullptr;
  check_cuda(cudaMalloc(&data, bytes), "allocating memory to share with other ranks");
  cudaIpcMemHandle_t handle{};
  if (cudaIpcGetMemHandle(&handle, data) != cudaSuccess) {
    cudaGetLastError();
    cudaFree(data);
    return std::nullopt;
  }
  return IpcMemory{data, std::bit_cast<IpcHandle>(handle)};
}

const void* open_ipc_memory(const IpcHandle& ipc_handle) {
  void* data = nullptr;
  if (cudaIpcOpenMemHandle(&data, std::bit_cast<cudaIpcMemHandle_t>(ipc_handle),
                           cudaIpcMemLazyEnablePeerAccess) != cudaSuccess) {
    cudaGetLastError();
    return nullptr;
  }
  return data;
}

}  // namespace warpglass
