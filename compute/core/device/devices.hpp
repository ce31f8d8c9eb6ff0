#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace warpglass {

enum class Backend : std::uint8_t { cpu, cuda };

std::string_view backend_name(Backend backend);

struct CpuInfo {
  std::string name;
  int threads = 0;
  std::string vectors;  ///< The SIMD instruction set that was chosen at run time.
  double memory_bytes = 0;
};

struct GpuInfo {
  bool usable = false;
  std::string why_not;
  std::string name;
  int capability = 0;  ///< 90 for compute capability 9.0.
  int multiprocessors = 0;
  double memory_bytes = 0;
  int number = 0;       ///< The index among the visible CUDA devices.
  int double_cost = 1;  ///< The ratio of FP32 to FP64 throughput.
  /// Whether the build has only PTX for this GPU, which the driver JIT-compiles at first use.
  bool needs_jit = false;
};

CpuInfo cpu_info();
int cpu_threads();

/// Selects the GPU at this index, modulo their number, for a process that shares its machine with others.
/// Call it before `gpu_info`, on the one thread that will use the GPU.
void choose_gpu(int place);

/// The process's one GPU: the chosen one, or else the first caller's current CUDA device. The first call
/// starts the CUDA runtime.
const GpuInfo& gpu_info();

/// Makes the process's GPU current on this thread, and restores the caller's CUDA context on destruction. It
/// is for host programs that use CUDA themselves, and does nothing without a usable GPU.
class GpuScope {
 public:
  GpuScope();

 private:
  std::shared_ptr<void> callers_context_;  ///< Its deleter restores the caller's context.
};

std::string device_name(Backend backend);

/// The bytes of host memory that can be allocated now, within a container's limit and `ulimit -v`.
double free_host_memory();
double free_gpu_memory();

/// Limits the CPU back end for the rest of the process.
void limit_cpu_threads(int threads);

}  // namespace warpglass
