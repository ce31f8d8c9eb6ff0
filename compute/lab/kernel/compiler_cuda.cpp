#include <array>
#include <filesystem>

#include "compute/core/device/devices.hpp"
#include "compute/core/device/runtime_compiler.hpp"
#include "compute/lab/kernel/compiler.hpp"

namespace warpglass::lab {
namespace {

/// Headers that sources commonly include, but that NVRTC has built in or does not need. They are supplied
/// empty.
constexpr std::array familiar_headers{"cuda.h",   "cuda_runtime.h", "device_launch_parameters.h",
                                      "math.h",   "cmath",          "stdio.h",
                                      "cstdio",   "stdlib.h",       "cstdlib",
                                      "stdint.h", "cstdint",        "stddef.h",
                                      "cstddef",  "float.h",        "cfloat",
                                      "assert.h", "cassert"};

constexpr const char* stand_in_header = R"(#ifndef WARPGLASS_STAND_IN
#define WARPGLASS_STAND_IN
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long long uint64_t;
namespace std {
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::size_t;
using ::abs, ::fabs, ::floor, ::ceil, ::sqrt, ::exp, ::log, ::pow, ::sin, ::cos, ::fma, ::fmin, ::fmax;
}
#define M_PI 3.14159265358979323846
#define FLT_MAX 3.402823466e38f
#define FLT_MIN 1.175494351e-38f
#define FLT_EPSILON 1.192092896e-7f
#define INFINITY __int_as_float(0x7f800000)
#endif
)";

std::vector<std::string> default_options(const KernelSource& source) {
  const std::filesystem::path folder = std::filesystem::path(source.path).parent_path();
  std::vector<std::string> options{"--generate-line-info", "--ptxas-options=--verbose",
                                   "-I" + (folder.empty() ? "." : folder.string())};
  for (const std::string toolkit : {WARPGLASS_CUDA_HEADERS, "/usr/local/cuda/include"}) {
    options.insert(options.end(), {"-I" + toolkit, "-I" + toolkit + "/cccl"});
  }
  if (runtime_compiler_version() >= std::pair(12, 9)) {
    options.emplace_back("--no-cache");  // a cached build has no report of its spills
  }
  return options;
}

}  // namespace

Compiled compile(const KernelSource& source, const std::vector<std::string>& options) {
  RuntimeSource program{
      .file = {source.path, source.text}, .kernel = source.name, .options = default_options(source)};
  program.options.insert(program.options.end(), options.begin(), options.end());
  for (const char* header : familiar_headers) {
    program.headers.push_back({header, stand_in_header});
  }
  RuntimeBuild build = compile_at_run_time(program);
  if (build.symbol.empty()) {
    throw InputError(diagnostics_in_log(build.log, source));
  }
  return {std::move(build.symbol), std::move(build.ptx), std::move(build.log), std::move(build.cubin)};
}

}  // namespace warpglass::lab
