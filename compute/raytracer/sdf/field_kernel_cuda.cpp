#include <fmt/format.h>

#include "compute/core/device/cuda_check.hpp"
#include "compute/core/device/cuda_driver.hpp"
#include "compute/raytracer/sdf/field_kernel.hpp"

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

KernelText marching_kernel() {
  return {"#include \"compute/raytracer/sdf/march_rays.cuh\"\n", "warpglass::raytracer::march_rays"};
}

RuntimeBuild build_field_kernel(const FieldProgram& program, const KernelText& kernel) try {
  RuntimeSource source{.file = {"field.cu", cuda_definitions(program) + kernel.text},
                       .kernel = kernel.name,
                       .options = {"--std=c++20", "-DWARPGLASS_HAS_CUDA=1", "--prec-div=false",
                                   "--prec-sqrt=false", "--ftz=true"},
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

FieldKernel::FieldKernel(Queue& queue, const BoundField& field, const KernelText& kernel)
    : has_loops_(field.program().has_loops()), stopped_(std::make_shared<Buffer<int>>(queue, 1)) {
  const RuntimeBuild build = build_field_kernel(field.program(), kernel);
  check_cuda(cudaFree(nullptr), "starting CUDA");  // gives this thread the runtime's context
  CUmodule loaded = nullptr;
  check_cuda(WG_DRIVER(cuModuleLoadData)(&loaded, build.cubin.data()), "loading a distance field");
  module_ = std::shared_ptr<CUmod_st>(loaded, WG_DRIVER(cuModuleUnload));
  check_cuda(WG_DRIVER(cuModuleGetFunction)(&function_, loaded, build.symbol.c_str()),
             "loading a distance field");
  check_cuda(
      WG_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor)(&resident_blocks_, function_, block_threads, 0),
      "asking about occupancy");
  resident_blocks_ *= gpu_info().multiprocessors;
  bind(field);
}

void FieldKernel::bind(const BoundField& field) {
  field_ = field;
  stopped_->zero();
  const auto address = std::bit_cast<std::array<Word, 2>>(stopped_->data());
  arguments_.assign(address.begin(), address.end());
  const std::vector<Word> invariants = field.invariants();
  for (const int index : argument_instructions(field.program())) {
    arguments_.push_back(invariants[index]);
  }
  arguments_.resize(arguments_.size() + 2);  // the structure's padding
}

void FieldKernel::launch(Queue& queue, int blocks, std::vector<void*> arguments) {
  static const auto start = WG_DRIVER(cuLaunchKernel);
  arguments.insert(arguments.begin(), arguments_.data());
  check_cuda(
      start(function_, blocks, 1, 1, block_threads, 1, 1, 0, queue.stream(), arguments.data(), nullptr),
      "marching a distance field");
}

void FieldKernel::check_loops(Queue& queue) const {
  const int stopped =
      has_loops_ ? *static_cast<const int*>(queue.read_back(stopped_->data(), sizeof(int))) : 0;
  if (stopped != 0) {
    field_.fail_in_loop(stopped - 1);
  }
}

}  // namespace warpglass::raytracer
