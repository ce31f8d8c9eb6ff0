#include <cstdlib>

#include "compute/core/cuda_check.hpp"
#include "compute/core/devices.hpp"

namespace warpglass {
namespace {

/// Never launched: loading it proves that this build has code for the GPU.
__global__ void probe_kernel() {}

int chosen_place = 0;

GpuInfo unusable(cudaError_t status) {
  cudaGetLastError();
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) {
    return {.why_not = "no NVIDIA driver is installed"};
  }
  return {.why_not = cudaGetErrorString(status)};
}

GpuInfo find_gpu() {
  // Lazy loading would charge each kernel's load to its first frame.
  setenv("CUDA_MODULE_LOADING", "EAGER", 0);

  int count = 0;
  cudaDeviceProp device{};
  cudaFuncAttributes attributes{};
  cudaError_t status = cudaGetDeviceCount(&count);
  const int number = count > 0 ? chosen_place % count : 0;
  if (status == cudaSuccess && number > 0) {
    status = cudaSetDevice(number);
  }
  if (status == cudaSuccess) {
    status = cudaGetDeviceProperties(&device, number);
  }
  if (status == cudaSuccess) {
    status = cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(probe_kernel));
  }
  if (status != cudaSuccess) {
    return unusable(status);
  }
  return {.usable = true,
          .name = device.name,
          .capability = 10 * device.major + device.minor,
          .multiprocessors = device.multiProcessorCount,
          .memory_bytes = static_cast<double>(device.totalGlobalMem),
          .number = number};
}

}  // namespace

void choose_gpu(int place) {
  chosen_place = place;
}

const GpuInfo& gpu_info() {
  static const GpuInfo info = find_gpu();
  return info;
}

double free_gpu_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "asking for free memory");
  return static_cast<double>(free);
}

}  // namespace warpglass
