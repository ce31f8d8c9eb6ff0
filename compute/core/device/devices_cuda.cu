#include <algorithm>
#include <iterator>
#include <optional>
#include <sstream>

#include "compute/core/device/cuda_check.hpp"
#include "compute/core/device/cuda_driver.hpp"
#include "compute/core/device/devices.hpp"

namespace warpglass {
namespace {

/// Never launched: loading it proves that this build has code for the GPU.
__global__ void probe_kernel() {}

/// Turing. The kernels need `__grid_constant__` and independent thread scheduling, and CUDA 13 starts here.
constexpr int oldest_capability = 75;

std::optional<int> chosen_place;

GpuInfo unusable(cudaError_t status) {
  cudaGetLastError();
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) {
    return {.why_not = "no NVIDIA driver is installed"};
  }
  if (status == cudaErrorInsufficientDriver || status == cudaErrorUnsupportedPtxVersion) {
    const auto version = [](int code) {
      return std::to_string(code / 1000) + "." + std::to_string(code % 1000 / 10);
    };
    return {.why_not = "NVIDIA's driver is for CUDA " + version(driver) + ", and this build needs " +
                       version(CUDART_VERSION) + "; update the driver"};
  }
  return {.why_not = cudaGetErrorString(status)};
}

/// Whether the build has a cubin for this compute capability. One runs on later GPUs of its major version.
bool has_machine_code_for(int capability) {
  std::istringstream built(WARPGLASS_MACHINE_CODE);
  return std::any_of(std::istream_iterator<int>(built), {},
                     [&](int each) { return each / 10 == capability / 10 && each <= capability; });
}

GpuInfo find_gpu() {
  int count = 0;
  int number = 0;
  cudaDeviceProp device{};
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && chosen_place) {
    status = cudaSetDevice(*chosen_place % count);
  }
  if (status == cudaSuccess) {
    status = cudaGetDevice(&number);
  }
  if (status == cudaSuccess) {
    status = cudaGetDeviceProperties(&device, number);
  }
  if (status != cudaSuccess) {
    return unusable(status);
  }

  GpuInfo info{.usable = true,
               .name = device.name,
               .capability = 10 * device.major + device.minor,
               .multiprocessors = device.multiProcessorCount,
               .memory_bytes = static_cast<double>(device.totalGlobalMem),
               .number = number};
  if (info.capability < oldest_capability) {
    return {.why_not = info.name +
                       " is too old: Warpglass needs compute capability 7.5, which the GTX 16 and "
                       "RTX 20 series were the first to have"};
  }
  info.needs_jit = !has_machine_code_for(info.capability);
  cudaDeviceGetAttribute(&info.double_cost, cudaDevAttrSingleToDoublePrecisionPerfRatio, number);
  cudaFuncAttributes attributes{};
  status = cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(probe_kernel));
  return status == cudaSuccess ? info : unusable(status);
}

}  // namespace

void choose_gpu(int place) {
  chosen_place = place;
}

const GpuInfo& gpu_info() {
  static const GpuInfo info = find_gpu();
  return info;
}

GpuScope::GpuScope() {
  if (gpu_info().usable) {
    CUcontext context = nullptr;
    WG_DRIVER(cuCtxGetCurrent)(&context);
    if (context != nullptr) {
      callers_context_.reset(context, WG_DRIVER(cuCtxSetCurrent));
    }
    cudaSetDevice(gpu_info().number);
  }
}

double free_gpu_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "asking for free memory");
  return static_cast<double>(free);
}

}  // namespace warpglass
