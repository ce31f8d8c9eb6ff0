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

LoadedKernel load_kernel(const Compiled& compiled, const Launch& launch, KernelFacts facts,
                         const ConstantValues& constants) {
  CUmodule loaded = nullptr;
  check_driver(WG_DRIVER(cuModuleLoadData)(&loaded, compiled.cubin.data()), "loading the kernel");
  const std::shared_ptr<CUmod_st> module(loaded, WG_DRIVER(cuModuleUnload));
  CUfunction function = nullptr;
  check_driver(WG_DRIVER(cuModuleGetFunction)(&function, loaded, compiled.symbol.c_str()),
               "finding the kernel");
  for (const auto& [symbol, values] : constants) {
    // The reference's source may lack a constant, and a macro may change its size.
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    if (WG_DRIVER(cuModuleGetGlobal_v2)(&address, &bytes, loaded, symbol.c_str()) == CUDA_SUCCESS) {
      check_driver(WG_DRIVER(cuMemcpyHtoD_v2)(address, values.data(), std::min(bytes, values.size())),
                   "filling a constant");
      check_driver(WG_DRIVER(cuCtxSynchronize)(), "filling a constant");
    }
  }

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

std::shared_ptr<const std::uint64_t> make_texture(const Argument& argument, const Sides& size,
                                                  const void* values) {
  constexpr const char* doing = "making a texture";
  const ElementInfo& element = info_of(argument.element);
  const auto bits = [&](int channel) {
    return channel < argument.components ? static_cast<int>(8 * element.bytes) : 0;
  };
  const cudaChannelFormatKind integer =
      element.is_signed ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned;
  const cudaChannelFormatDesc format{bits(0), bits(1), bits(2), bits(3),
                                     element.is_real ? cudaChannelFormatKindFloat : integer};

  cudaResourceDesc resource{};
  std::shared_ptr<void> memory;
  if (argument.texture_dimensions == 0) {
    void* linear = nullptr;
    check_cuda(cudaMalloc(&linear, argument.bytes()), doing);
    memory.reset(linear, cudaFree);
    check_cuda(cudaMemcpy(linear, values, argument.bytes(), cudaMemcpyHostToDevice), doing);
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {linear, format, argument.bytes()};
  } else {
    // The sides are the problem's, as far as the values and CUDA's smallest limit allow.
    constexpr std::int64_t longest_side = 16384;
    std::array<std::size_t, 3> sides{};
    std::int64_t left = argument.count;
    for (int axis = 0; axis < argument.texture_dimensions; ++axis) {
      sides.at(axis) = std::min({size.at(axis), left, longest_side});
      left /= static_cast<std::int64_t>(sides.at(axis));
    }
    cudaArray_t array = nullptr;
    check_cuda(cudaMalloc3DArray(&array, &format, {sides[0], sides[1], sides[2]}), doing);
    memory.reset(array, cudaFreeArray);
    const cudaExtent extent{sides[0], std::max<std::size_t>(sides[1], 1), std::max<std::size_t>(sides[2], 1)};
    const cudaMemcpy3DParms copy{
        .srcPtr = {const_cast<void*>(values), extent.width * element.bytes * argument.components,
                   extent.width, extent.height},
        .dstArray = array,
        .extent = extent,
        .kind = cudaMemcpyHostToDevice};
    check_cuda(cudaMemcpy3D(&copy), doing);
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
  }
  const cudaTextureDesc sampling{
      .addressMode = {cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp}};
  cudaTextureObject_t texture = 0;
  check_cuda(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr), doing);
  check_cuda(cudaDeviceSynchronize(), doing);
  return {new std::uint64_t(texture), [memory](const std::uint64_t* handle) {
            cudaDestroyTextureObject(*handle);
            delete handle;
          }};
}

void copy_on_gpu(Queue& queue, void* to, const void* from, std::size_t bytes) {
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, queue.stream()),
             "restoring a buffer");
}

}  // namespace warpglass::lab
