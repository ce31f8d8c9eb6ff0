#include <cuda_runtime_api.h>
#include <nvrtc.h>

#include "compute/core/device/devices.hpp"
#include "compute/core/device/runtime_compiler.hpp"
#include "compute/core/device/shared_library.hpp"

#define NVRTC(function) WG_LOADED(nvrtc(), function)

namespace warpglass {
namespace {

const SharedLibrary& nvrtc() {
  static const std::string name = "libnvrtc.so." + std::to_string(CUDART_VERSION / 1000);
  static const SharedLibrary library(
      {name, WARPGLASS_CUDA_LIBRARIES "/" + name, "/usr/local/cuda/lib64/" + name});
  return library;
}

class Program {
 public:
  explicit Program(const RuntimeSource& source) {
    std::vector<const char*> names;
    std::vector<const char*> contents;
    for (const RuntimeSource::File& header : source.headers) {
      names.push_back(header.name.c_str());
      contents.push_back(header.text.c_str());
    }
    if (NVRTC(nvrtcCreateProgram)(&handle_, source.file.text.c_str(), source.file.name.c_str(),
                                  static_cast<int>(names.size()), contents.data(),
                                  names.data()) != NVRTC_SUCCESS) {
      throw RunError("NVRTC could not start on " + source.file.name);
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

}  // namespace

std::pair<int, int> runtime_compiler_version() {
  std::pair<int, int> version;
  NVRTC(nvrtcVersion)(&version.first, &version.second);
  return version;
}

int target_capability() {
  constexpr int capability_without_a_gpu = 90;
  return gpu_info().usable ? gpu_info().capability : capability_without_a_gpu;
}

RuntimeBuild compile_at_run_time(const RuntimeSource& source) {
  const std::string architecture = "--gpu-architecture=sm_" + std::to_string(target_capability());
  std::vector<const char*> words{architecture.c_str(), "--device-as-default-execution-space"};
  for (const std::string& option : source.options) {
    words.push_back(option.c_str());
  }

  const Program program(source);
  NVRTC(nvrtcAddNameExpression)(program.get(), source.kernel.c_str());
  const nvrtcResult status =
      NVRTC(nvrtcCompileProgram)(program.get(), static_cast<int>(words.size()), words.data());
  RuntimeBuild build{.log = program.output(NVRTC(nvrtcGetProgramLogSize), NVRTC(nvrtcGetProgramLog)).data()};
  const char* symbol = nullptr;
  if (status == NVRTC_SUCCESS &&
      NVRTC(nvrtcGetLoweredName)(program.get(), source.kernel.c_str(), &symbol) == NVRTC_SUCCESS) {
    build.symbol = symbol;
    build.ptx = program.output(NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX)).data();
    build.cubin = program.output(NVRTC(nvrtcGetCUBINSize), NVRTC(nvrtcGetCUBIN));
  }
  return build;
}

}  // namespace warpglass
