// Takes the place of the CUDA sources in a build without nvcc.

#include "compute/core/device/queue.hpp"
#include "compute/core/distributed/peer_memory.hpp"
#include "compute/core/errors.hpp"
#include "compute/core/graphics/gl_interop.hpp"

namespace warpglass {

void choose_gpu(int /*place*/) {}

const GpuInfo& gpu_info() {
  static const GpuInfo info{.why_not = "this build has no CUDA"};
  return info;
}

GpuScope::GpuScope() = default;

double free_gpu_memory() {
  return 0;
}

std::unique_ptr<Queue> make_cuda_queue() {
  throw RunError(gpu_info().why_not);
}

std::optional<IpcMemory> allocate_ipc_memory(std::size_t /*bytes*/) {
  return std::nullopt;
}

const void* open_ipc_memory(const IpcHandle& /*ipc_handle*/) {
  return nullptr;
}

std::optional<std::string> why_no_interop() {
  return gpu_info().why_not;
}

std::unique_ptr<SharedWithGl> share_with_gl(unsigned /*name*/, GlObject /*kind*/) {
  throw RunError(gpu_info().why_not);
}

}  // namespace warpglass
