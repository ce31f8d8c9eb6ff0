#include "compute/recorder/sass_profiler.hpp"

#include <cupti_profiler_target.h>
#include <cupti_sass_metrics.h>
#include <cupti_target.h>

#include <cstring>
#include <vector>

#include "compute/core/device/cuda_driver.hpp"
#include "compute/core/device/cupti.hpp"

namespace warpglass::recorder {

namespace {

/// Sets a device's metrics. CUPTI allows that once in a process.
SassProfiler::Metrics configure(CUdevice device) {
  SassProfiler::Metrics counters;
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
    counters[query.metric.metricId] = counter;
  }
  CUpti_SassMetricsSetConfig_Params set{CUpti_SassMetricsSetConfig_Params_STRUCT_SIZE, nullptr,
                                        metrics.size(), metrics.data(), static_cast<std::uint32_t>(device)};
  WG_CHECK_CUPTI(cuptiSassMetricsSetConfig, &set);
  return counters;
}

}  // namespace

SassProfiler::SassProfiler(CUcontext context) : context_(context) {
  static auto& devices = *new std::map<CUdevice, Metrics>;
  CUdevice device = 0;
  WG_DRIVER(cuCtxGetDevice)(&device);
  if (!devices.contains(device)) {
    devices[device] = configure(device);
  }
  counters_ = devices[device];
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
    const auto counter = counters_.find(values[i].metricId);
    if (counter != counters_.end() && record.functionName != nullptr &&
        std::strcmp(record.functionName, symbol) == 0) {
      instructions[record.pcOffset].*counter->second += static_cast<double>(values[i].value);
    }
  }
  return instructions;
}

}  // namespace warpglass::recorder
