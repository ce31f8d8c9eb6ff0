#include "compute/core/device/devices.hpp"

#include <hwy/targets.h>
#include <sys/resource.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <optional>

#include "compute/core/text.hpp"

namespace warpglass {
namespace {

/// What follows `label`, and its colon if it has one, on the first line that starts with it.
std::string labelled(const char* file, std::string_view label) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(label)) {
      const std::size_t colon = line.find(':');
      return std::string(trimmed(line.substr(colon == std::string::npos ? label.size() : colon + 1)));
    }
  }
  return "";
}

std::optional<double> labelled_number(const char* file, std::string_view label) {
  const std::string text = labelled(file, label);
  return parse_number(text.substr(0, text.find(' ')));
}

double physical_memory() {
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

}  // namespace

std::string_view backend_name(Backend backend) {
  return backend == Backend::cuda ? "cuda" : "cpu";
}

int cpu_threads() {
  const auto allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return std::min(static_cast<int>(allowed), tbb::info::default_concurrency());
}

CpuInfo cpu_info() {
  static const std::string model = labelled("/proc/cpuinfo", "model name");
  return {.name = model.empty() ? "CPU" : model,
          .threads = cpu_threads(),
          .vectors = hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()),
          .memory_bytes = physical_memory()};
}

std::string device_name(Backend backend) {
  return backend == Backend::cuda ? gpu_info().name : cpu_info().name;
}

double free_host_memory() {
  double free = 1024 * labelled_number("/proc/meminfo", "MemAvailable").value_or(physical_memory() / 1024);
  if (const auto limit = labelled_number("/sys/fs/cgroup/memory.max", "")) {
    free = std::min(free, *limit - labelled_number("/sys/fs/cgroup/memory.stat", "anon ").value_or(0));
  }
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    const double mapped = 1024 * labelled_number("/proc/self/status", "VmSize").value_or(0);
    free = std::min(free, static_cast<double>(limit.rlim_cur) - mapped);
  }
  return std::max(free, 0.0);
}

void limit_cpu_threads(int threads) {
  static std::unique_ptr<tbb::global_control> limit;
  limit.reset();
  limit = std::make_unique<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads);
}

}  // namespace warpglass
