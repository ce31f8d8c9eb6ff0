#include <cuda_runtime_api.h>
#include <nvrtc.h>

#include <filesystem>

#include "compute/lab/user/compiler.hpp"
#include "compute/lab/user/shared_library.hpp"

#define NVRTC(function) WG_LOADED(nvrtc(), function)

namespace warpglass::lab {
namespace {

const SharedLibrary& nvrtc() {
  static const std::string name = "libnvrtc.so." + std::to_string(CUDART_VERSION / 1000);
  static const SharedLibrary library(
      {name, WARPGLASS_CUDA_LIBRARIES "/" + name, "/usr/local/cuda/lib64/" + name});
  return library;
}

/// NVRTC has the contents of these built in, or has no use for them, but not the files that sources include.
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

class Program {
 public:
  explicit Program(const KernelSource& source) {
    const std::vector<const char*> contents(familiar_headers.size(), stand_in_header);
    if (NVRTC(nvrtcCreateProgram)(&handle_, source.text.c_str(), source.path.c_str(), familiar_headers.size(),
                                  contents.data(), familiar_headers.data()) != NVRTC_SUCCESS) {
      throw RunError("NVRTC could not start on " + source.path);
    }
  }

  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { destroy_(&handle_); }

  nvrtcProgram get() const { return handle_; }

  /// NVRTC gives each of its outputs through a pair of functions.
  std::vector<char> output(nvrtcResult (*measure)(nvrtcProgram, std::size_t*),
                           nvrtcResult (*fetch)(nvrtcProgram, char*)) const {
    std::size_t size = 0;
    measure(handle_, &size);
    std::vector<char> bytes(size + 1);
    fetch(handle_, bytes.data());
    return bytes;
  }

 private:
  decltype(&nvrtcDestroyProgram) destroy_ = NVRTC(nvrtcDestroyProgram);
  nvrtcProgram handle_ = nullptr;
};

std::vector<std::string> usual_options(const KernelSource& source) {
  constexpr int capability_without_a_gpu = 90;
  const std::filesystem::path folder = std::filesystem::path(source.path).parent_path();
  std::vector<std::string> options{
      "--gpu-architecture=sm_" +
          std::to_string(gpu_info().usable ? gpu_info().capability : capability_without_a_gpu),
      "--generate-line-info", "--ptxas-options=--verbose", "--device-as-default-execution-space",
      "-I" + (folder.empty() ? "." : folder.string())};
  for (const std::string toolkit : {WARPGLASS_CUDA_HEADERS, "/usr/local/cuda/include"}) {
    options.insert(options.end(), {"-I" + toolkit, "-I" + toolkit + "/cccl"});
  }
  int major = 0;
  int minor = 0;
  NVRTC(nvrtcVersion)(&major, &minor);
  if (std::pair(major, minor) >= std::pair(12, 9)) {
    options.emplace_back("--no-cache");  // a cached build has no report of its spills
  }
  return options;
}

}  // namespace

Compiled compile(const KernelSource& source, const std::vector<std::string>& options) {
  const Program program(source);
  std::vector<std::string> all = usual_options(source);
  all.insert(all.end(), options.begin(), options.end());
  std::vector<const char*> words;
  words.reserve(all.size());
  for (const std::string& option : all) {
    words.push_back(option.c_str());
  }

  NVRTC(nvrtcAddNameExpression)(program.get(), source.name.c_str());
  const nvrtcResult status =
      NVRTC(nvrtcCompileProgram)(program.get(), static_cast<int>(words.size()), words.data());
  Compiled compiled{.log = program.output(NVRTC(nvrtcGetProgramLogSize), NVRTC(nvrtcGetProgramLog)).data()};
  const char* symbol = nullptr;
  if (status != NVRTC_SUCCESS ||
      NVRTC(nvrtcGetLoweredName)(program.get(), source.name.c_str(), &symbol) != NVRTC_SUCCESS) {
    throw InputError(problems_in_log(compiled.log, source));
  }
  compiled.symbol = symbol;
  compiled.ptx = program.output(NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX)).data();
  compiled.cubin = program.output(NVRTC(nvrtcGetCUBINSize), NVRTC(nvrtcGetCUBIN));
  return compiled;
}

}  // namespace warpglass::lab
