#include <bit>

#include "compute/core/cuda_check.hpp"
#include "compute/core/peer_memory.hpp"

namespace warpglass {

std::optional<LentMemory> lend_gpu_memory(std::size_t bytes) {
  void* data = nullptr;
  check_cuda(cudaMalloc(&data, bytes), "allocating memory to share with other ranks");
  cudaIpcMemHandle_t handle{};
  if (cudaIpcGetMemHandle(&handle, data) != cudaSuccess) {
    cudaGetLastError();
    cudaFree(data);
    return std::nullopt;
  }
  return LentMemory{data, std::bit_cast<MemoryTicket>(handle)};
}

const void* borrow_gpu_memory(const MemoryTicket& ticket) {
  void* data = nullptr;
  if (cudaIpcOpenMemHandle(&data, std::bit_cast<cudaIpcMemHandle_t>(ticket),
                           cudaIpcMemLazyEnablePeerAccess) != cudaSuccess) {
    cudaGetLastError();
    return nullptr;
  }
  return data;
}

}  // namespace warpglass
