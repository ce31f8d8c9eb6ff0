#include "compute/recorder/sass_profiler.hpp"

#include <cupti_profiler_target.h>
#include <cupti_sass_metrics.h>
#include <cupti_target.h>

#include <atomic>
#include <cstring>
#include <vector>

#include "compute/core/device/cuda_driver.hpp"
#include "compute/core/device/cupti.hpp"

namespace warpglass::recorder {

namespace {

/// CUPTI's metrics can be set once in a process. They hold memory of the context that was current then, and
/// corrupt any other in which they are used.
struct SassSetup {
  std::atomic<bool> is_made = false;
  std::atomic<CUcontext> context = nullptr;  ///< Null again once it is destroyed.
  CUdevice device = 0;
  std::map<std::uint64_t, double LineCounters::*> counters;  ///< By metric ID.
};

SassSetup& sass_setup() {
  static SassSetup& setup = *new SassSetup;
  return setup;
}

void configure(CUcontext context) {
  SassSetup& setup = sass_setup();
  WG_DRIVER(cuCtxGetDevice)(&setup.device);
  const CUdevice device = setup.device;
  CUpti_Profiler_Initialize_Params start{CUpti_Profiler_Initialize_Params_STRUCT_SIZE};
  WG_CHECK_CUPTI(cuptiProfilerInitialize, &start);
  CUpti_Device_GetChipName_Params chip{.structSize = CUpti_Device_GetChipName_Params_STRUCT_SIZE,
                                       .deviceIndex = static_cast<std::size_t>(device)};
  WG_CHECK_CUPTI(cuptiDeviceGetChipName, &chip);

  std::vector<CUpti_SassMetrics_Config> metrics;
  for (const auto& [name, counter] :
       {std::pair{"smsp__sass_inst_executed", &LineCounters::warp_instructions},
        {"smsp__sass_thread_inst_executed", &LineCounters::thread_instructions},
        {"smsp__sass_sectors_mem_global", &LineCounters::sectors},
        {"smsp__sass_sectors_mem_global_ideal", &LineCounters::ideal_sectors}}) {
    CUpti_SassMetrics_GetProperties_Params query{CUpti_SassMetrics_GetProperties_Params_STRUCT_SIZE, nullptr,
                                                 chip.pChipName, name};
    WG_CHECK_CUPTI(cuptiSassMetricsGetProperties, &query);
    metrics.push_back({query.metric.metricId, CUPTI_SASS_METRICS_OUTPUT_GRANULARITY_GPU});
    setup.counters[query.metric.metricId] = counter;
  }
  CUpti_SassMetricsSetConfig_Params set{CUpti_SassMetricsSetConfig_Params_STRUCT_SIZE, nullptr,
                                        metrics.size(), metrics.data(), static_cast<std::uint32_t>(device)};
  WG_CHECK_CUPTI(cuptiSassMetricsSetConfig, &set);
  setup.context = context;
}

}  // namespace

bool SassProfiler::can_count_in(CUcontext context) {
  return !sass_setup().is_made || sass_setup().context == context;
}

void SassProfiler::leave(CUcontext context) {
  if (sass_setup().context.compare_exchange_strong(context, nullptr)) {
    CUpti_SassMetricsUnsetConfig_Params unset{CUpti_SassMetricsUnsetConfig_Params_STRUCT_SIZE, nullptr,
                                              static_cast<std::uint32_t>(sass_setup().device)};
    WG_CUPTI(cuptiSassMetricsUnsetConfig)(&unset);
  }
}

SassProfiler::SassProfiler(CUcontext context) : context_(context) {
  if (!sass_setup().is_made.exchange(true)) {
    configure(context);
  }
  CUpti_SassMetricsEnable_Params enable{
      .structSize = CUpti_SassMetricsEnable_Params_STRUCT_SIZE, .ctx = context, .enableLazyPatching = 1};
  WG_CHECK_CUPTI(cuptiSassMetricsEnable, &enable);
}

SassProfiler::~SassProfiler() {
  CUpti_SassMetricsDisable_Params disable{CUpti_SassMetricsDisable_Params_STRUCT_SIZE, nullptr, context_};
  WG_CUPTI(cuptiSassMetricsDisable)(&disable);
}

std::map<std::uint32_t, LineCounters> SassProfiler::read(const char* symbol) {
  CUpti_SassMetricsGetDataProperties_Params size{CUpti_SassMetricsGetDataProperties_Params_STRUCT_SIZE,
                                                 nullptr, context_};
  WG_CHECK_CUPTI(cuptiSassMetricsGetDataProperties, &size);
  std::vector<CUpti_SassMetrics_Data> records(size.numOfPatchedInstructionRecords);
  std::vector<CUpti_SassMetrics_InstanceValue> values(records.size() * size.numOfInstances);
  if (values.empty()) {
    return {};
  }
  for (std::size_t i = 0; i < records.size(); ++i) {
    records[i].structSize = sizeof(CUpti_SassMetrics_Data);
    records[i].pInstanceValues = &values[i * size.numOfInstances];
  }
  CUpti_SassMetricsFlushData_Params flush{CUpti_SassMetricsFlushData_Params_STRUCT_SIZE,
                                          nullptr,
                                          context_,
                                          records.size(),
                                          size.numOfInstances,
                                          records.data()};
  WG_CHECK_CUPTI(cuptiSassMetricsFlushData, &flush);

  std::map<std::uint32_t, LineCounters> instructions;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const CUpti_SassMetrics_Data& record = records[i / size.numOfInstances];
    const auto counter = sass_setup().counters.find(values[i].metricId);
    if (counter != sass_setup().counters.end() && record.functionName != nullptr &&
        std::strcmp(record.functionName, symbol) == 0) {
      instructions[record.pcOffset].*counter->second += static_cast<double>(values[i].value);
    }
  }
  return instructions;
}

}  // namespace warpglass::recorder
