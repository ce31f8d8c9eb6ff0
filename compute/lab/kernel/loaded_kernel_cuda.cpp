#include "compute/core/device/cuda_check.hpp"
#include "compute/core/device/cuda_driver.hpp"
#include "compute/lab/kernel/loaded_kernel.hpp"

namespace warpglass::lab {
namespace {

void check_driver(CUresult status, const char* doing) {
  if (status == CUDA_ERROR_INVALID_VALUE || status == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES) {
    throw LaunchRefused(driver_message(status, doing));
  }
  check_cuda(status, doing);
}

int attribute(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  check_driver(WG_DRIVER(cuFuncGetAttribute)(&value, which, function), "asking about the kernel");
  return value;
}

}  // namespace

LoadedKernel load_kernel(const Compiled& compiled, const Launch& launch, KernelFacts facts) {
  CUmodule loaded = nullptr;
  check_driver(WG_DRIVER(cuModuleLoadData)(&loaded, compiled.cubin.data()), "loading the kernel");
  const std::shared_ptr<CUmod_st> module(loaded, WG_DRIVER(cuModuleUnload));
  CUfunction function = nullptr;
  check_driver(WG_DRIVER(cuModuleGetFunction)(&function, loaded, compiled.symbol.c_str()),
               "finding the kernel");

  facts.block_threads = static_cast<int>(volume(launch.block));
  facts.blocks = volume(launch.grid);
  facts.busy_threads = launch.busy_threads;
  facts.registers = attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS);
  facts.local_bytes = attribute(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  facts.shared_bytes = attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) + launch.shared_bytes;
  if (const int maximum = attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
      facts.block_threads > maximum) {
    throw LaunchRefused("its registers or launch bounds allow blocks of " + std::to_string(maximum) +
                        " threads at most");
  }
  check_driver(WG_DRIVER(cuFuncSetAttribute)(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                             launch.shared_bytes),
               "reserving shared memory");
  check_driver(WG_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor)(
                   &facts.resident_blocks, function, facts.block_threads, launch.shared_bytes),
               "asking about occupancy");

  return {facts,
          [module, function, launch, start = WG_DRIVER(cuLaunchKernel)](Queue& queue, void** arguments) {
            const auto& [grid, block] = std::tie(launch.grid, launch.block);
            check_driver(start(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                               launch.shared_bytes, queue.stream(), arguments, nullptr),
                         "launching the kernel");
          }};
}

void copy_on_gpu(Queue& queue, void* to, const void* from, std::size_t bytes) {
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, queue.stream()),
             "restoring a buffer");
}

}  // namespace warpglass::lab
