#include "app/cli/tracing_cost.hpp"

#include <fmt/format.h>

#include <fstream>

#include "app/cli/commands.hpp"
#include "compute/core/device/device_cache.hpp"
#include "compute/core/files/atomic_file.hpp"
#include "compute/core/files/temporary_folder.hpp"
#include "compute/lab/profile/record/call_timing.hpp"
#include "compute/lab/profile/record/session.hpp"
#include "compute/recorder/recorder.hpp"

namespace warpglass {
namespace {

constexpr std::size_t costFigures = 4;

std::vector<double> timeCalls() {
#ifdef WARPGLASS_HAS_RECORDER
  const GpuScope gpu;
  const auto times = lab::profiler::time_calls(warpglass_recorder_seconds);
  return {times.call, times.launch, times.kernel, times.round_trip};
#else
  return {};
#endif
}

/// Empty if the child fails.
std::vector<double> measureTracingCost() {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "times";
  lab::profiler::record_program({.command = {"/proc/self/exe", timeCallsName, file},
                                 .recorder_path = recorderPath(),
                                 .reads_counters = false});
  std::ifstream traced(file);
  std::vector<double> costs = timeCalls();
  for (double& cost : costs) {
    double seconds = 0;
    traced >> seconds;
    cost = std::max(0.0, seconds - cost);
  }
  return traced ? costs : std::vector<double>();
}

}  // namespace

std::string recorderPath() {
#ifdef WARPGLASS_HAS_RECORDER
  if (const char* fault = warpglass_recorder_fault()) {
    throw RunError(fmt::format("profiling needs CUPTI, from the CUDA Toolkit, and {}", fault));
  }
  return std::filesystem::absolute(warpglass_recorder_path());
#else
  throw RunError("this build has no profiler, which needs the CUDA Toolkit 12.6 or later with CUPTI");
#endif
}

lab::profiler::TracingCost tracingCost() {
  std::vector<double> costs = recall_tracing_cost();
  if (costs.size() != costFigures) {
    costs = measureTracingCost();
    try {
      remember_tracing_cost(costs);
    } catch (const RunError&) {  // NOLINT(bugprone-empty-catch): it will be measured again next time
    }
  }
  costs.resize(costFigures);
  return {costs[0], costs[1], costs[2], costs[3]};
}

void timeCallsCommand(const std::string& file) {
  write_atomically(file, fmt::format("{}\n", fmt::join(timeCalls(), " ")));
}

}  // namespace warpglass
