#include <fmt/format.h>

#include "compute/core/device/cuda_check.hpp"
#include "compute/core/device/cuda_driver.hpp"
#include "compute/raytracer/sdf/marcher.hpp"

namespace warpglass::raytracer {
namespace {

/// The few parts of the standard library that the marcher's headers use, since NVRTC has none.
constexpr const char* standard_library = R"(#pragma once
namespace std {
using ::abs, ::cos, ::sin, ::sqrt;
template <class T> struct type_identity { using type = T; };
template <class T> using type_identity_t = typename type_identity<T>::type;
}
)";

}  // namespace

RuntimeBuild build_field_kernel(const FieldProgram& program) try {
  RuntimeSource source{
      .file = {"field.cu",
               fmt::format("#include \"compute/raytracer/sdf/march_rays.cuh\"\n"
                           "__device__ float warpglass::raytracer::distance_at(Vec3 p) {{\n{}}}\n",
                           cuda_statements(program))},
      .kernel = "warpglass::raytracer::march_rays",
      .options = {"--std=c++20", "-DWARPGLASS_HAS_CUDA=1", "--prec-div=false", "--prec-sqrt=false",
                  "--ftz=true"},
      .headers = {
#include "field_sources.inc"
      }};
  source.headers.insert(source.headers.end(), {{"cmath", standard_library}, {"type_traits", ""}});
  RuntimeBuild build = compile_at_run_time(source);
  if (build.symbol.empty()) {
    throw RunError("NVRTC could not compile a distance field: " + build.log);
  }
  return build;
} catch (const Unavailable& error) {
  throw RunError(fmt::format(
      "A distance field on the GPU needs NVRTC, and {}. Install the CUDA Toolkit, or use the CPU.",
      error.what()));
}

GpuField load_field_kernel(const FieldProgram& program) {
  constexpr int block_threads = 128;
  const RuntimeBuild build = build_field_kernel(program);
  check_cuda(cudaFree(nullptr), "starting CUDA");  // gives this thread the runtime's context
  CUmodule loaded = nullptr;
  check_cuda(WG_DRIVER(cuModuleLoadData)(&loaded, build.cubin.data()), "loading a distance field");
  const std::shared_ptr<CUmod_st> module(loaded, WG_DRIVER(cuModuleUnload));
  CUfunction function = nullptr;
  check_cuda(WG_DRIVER(cuModuleGetFunction)(&function, loaded, build.symbol.c_str()),
             "loading a distance field");
  int resident = 0;
  check_cuda(WG_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor)(&resident, function, block_threads, 0),
             "asking about occupancy");

  return
      [module, function, resident, start = WG_DRIVER(cuLaunchKernel)](Queue& queue, MarchJob job, int* next) {
        const int blocks =
            std::min(resident * gpu_info().multiprocessors, divide_rounding_up(job.count, block_threads));
        std::array<void*, 2> arguments{&job, static_cast<void*>(&next)};
        check_cuda(
            start(function, blocks, 1, 1, block_threads, 1, 1, 0, queue.stream(), arguments.data(), nullptr),
            "marching a distance field");
      };
}

}  // namespace warpglass::raytracer
