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
  std::string vectors;  ///< The instruction set chosen at run time.
  double memory_bytes = 0;
};

struct GpuInfo {
  bool usable = false;
  std::string why_not;
  std::string name;
  int capability = 0;  ///< 90 for compute capability 9.0.
  int multiprocessors = 0;
  double memory_bytes = 0;
  int number = 0;          ///< Among the visible devices.
  int double_cost = 1;     ///< How many times longer its arithmetic takes in double than in float.
  bool needs_jit = false;  ///< The build has only PTX for it, which the driver compiles at first use.
};

CpuInfo cpu_info();
int cpu_threads();

/// For a process that shares its machine's GPUs with others: takes the one at this place, counting round.
/// It must come before `gpu_info`, on the one thread that will use the GPU.
void choose_gpu(int place);

/// The process's one GPU: the chosen one, or else the first caller's current CUDA device. The first call
/// starts the CUDA runtime.
const GpuInfo& gpu_info();

/// Makes that GPU the thread's current device while it lives, and then gives the thread its own CUDA context
/// back. For a host that uses CUDA itself. It does nothing without a usable GPU.
class GpuScope {
 public:
  GpuScope();

 private:
  std::shared_ptr<void> callers_context_;  ///< Its deleter makes it current again.
};

std::string device_name(Backend backend);

/// Memory that can be allocated now. For the CPU this honours a container's limit and `ulimit -v`.
double free_host_memory();
double free_gpu_memory();

/// Limits the CPU back end for the rest of the process.
void limit_cpu_threads(int threads);

}  // namespace warpglass
