#include <fmt/format.h>

#include <array>
#include <filesystem>

#include "compute/core/device/devices.hpp"
#include "compute/core/device/runtime_compiler.hpp"
#include "compute/core/files/atomic_file.hpp"
#include "compute/core/files/temporary_folder.hpp"
#include "compute/io/text_file.hpp"
#include "compute/lab/kernel/compiler.hpp"
#include "compute/lab/kernel/nvcc.hpp"
#include "compute/lab/kernel/posted_source.hpp"
#include "compute/lab/kernel/ptx_text.hpp"

namespace warpglass::lab {
namespace {

/// Headers that sources commonly include, but that NVRTC has built in or does not need. They are supplied
/// empty.
constexpr std::array familiar_headers{"cuda.h",   "cuda_runtime.h", "device_launch_parameters.h",
                                      "math.h",   "cmath",          "stdio.h",
                                      "cstdio",   "stdlib.h",       "cstdlib",
                                      "stdint.h", "cstdint",        "stddef.h",
                                      "cstddef",  "float.h",        "cfloat",
                                      "assert.h", "cassert",        "string.h",
                                      "cstring"};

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
  std::vector<std::string> options{"-I" + (folder.empty() ? "." : folder.string())};
  for (const std::string toolkit : {WARPGLASS_CUDA_HEADERS, "/usr/local/cuda/include"}) {
    options.insert(options.end(), {"-I" + toolkit, "-I" + toolkit + "/cccl"});
  }
  if (runtime_compiler_version() >= std::pair(12, 9)) {
    options.emplace_back("--no-cache");  // a cached build has no report of its spills
  }
  return options;
}

RuntimeBuild build_with_nvrtc(const KernelSource& source, const std::vector<std::string>& options) {
  RuntimeSource program{
      .file = {source.path, source.text}, .kernel = source.name, .options = default_options(source)};
  program.options.insert(program.options.end(), options.begin(), options.end());
  for (const char* header : familiar_headers) {
    program.headers.push_back({header, stand_in_header});
  }
  return compile_at_run_time(program);
}

/// The folder of nvcc's builds, which this process's children share, because each build takes seconds.
std::filesystem::path shared_build_folder() {
  constexpr const char* variable = "WARPGLASS_BUILDS";
  static const std::filesystem::path folder = [] {
    if (std::getenv(variable) == nullptr) {
      static const TemporaryFolder own;
      setenv(variable, own.path().c_str(), 1);
    }
    return std::getenv(variable);
  }();
  return folder;
}

RuntimeBuild build_with_nvcc(const KernelSource& source, std::vector<std::string> options) {
  constexpr std::size_t largest_output_bytes = 1'000'000'000;
  // The pointer instantiates a template, and its initializer in the PTX gives the mangled name.
  const std::string wrapper = fmt::format(
      "#include \"{}\"\n#line 1 \"__nv_name_map\"\n__device__ void* warpglass_kernel = (void*){};\n",
      std::filesystem::absolute(source.path).string(), source.name);
  const std::filesystem::path folder =
      shared_build_folder() / std::to_string(std::hash<std::string>()(
                                  fmt::format("{}{}{}", wrapper, source.text, fmt::join(options, " "))));
  if (!std::filesystem::exists(folder / "log")) {
    prepare_folder(folder);
    write_atomically(folder / "k.cu", wrapper);
    options.insert(options.end(), {"-cubin", fmt::format("-arch=sm_{}", target_capability()), "--keep",
                                   "--keep-dir", folder, "-o", folder / "kernel.cubin", folder / "k.cu"});
    const NvccRun run = run_nvcc(source.path, options);
    if (!run.has_succeeded) {
      return {.log = run.log};
    }
    write_atomically(folder / "log", run.log);
  }
  const auto read = [&](const char* name) {
    return read_bytes(folder / name, "nvcc's output", largest_output_bytes);
  };
  RuntimeBuild build{.ptx = read("k.ptx"), .log = read("log")};
  const std::string cubin = read("kernel.cubin");
  build.cubin.assign(cubin.begin(), cubin.end());
  build.symbol = ptx::before(ptx::after(build.ptx, "warpglass_kernel = "), ";");
  return build;
}

/// Whether NVRTC failed for want of a header, or in one of the toolkit's that is for nvcc alone.
bool needs_nvcc(const std::string& log) {
  const std::string_view first_error = ptx::before(log, " error");
  return ptx::contains(log, "open source file") ||
         ptx::contains(first_error.substr(first_error.rfind('\n') + 1), "/cccl/");
}

}  // namespace

Compiled compile(const KernelSource& source, const std::vector<std::string>& options, Build kind) {
  std::vector<std::string> all{kind == Build::debug ? "--device-debug" : "--generate-line-info",
                               "--ptxas-options=--verbose"};
  all.insert(all.end(), options.begin(), options.end());
  const bool is_whole_program = has_host_code(source.text);
  RuntimeBuild build = is_whole_program ? RuntimeBuild{} : build_with_nvrtc(source, all);
  if (is_whole_program || (build.symbol.empty() && needs_nvcc(build.log))) {
    build = build_with_nvcc(source, all);
  }
  if (build.symbol.empty()) {
    throw InputError(diagnostics_in_log(build.log, source));
  }
  return {std::move(build.symbol), std::move(build.ptx), std::move(build.log), std::move(build.cubin)};
}

}  // namespace warpglass::lab
