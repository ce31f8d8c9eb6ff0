#include "compute/core/device/range_profiler.hpp"

#if WARPGLASS_HAS_CUPTI

#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include <map>

#include "compute/core/device/cuda_driver.hpp"
#include "compute/core/device/cupti.hpp"

namespace warpglass {

/// One of Nsight Compute's metrics, which is added to a counter with this weight.
struct CounterMetric {
  const char* name;
  double Counters::* counter;
  double weight = 1;
};

namespace {

constexpr double sector_bytes = 32;

/// The weight that marks a percentage of the launch's time.
constexpr double busy_percent = 0.01;

const std::vector<CounterMetric>& all_metrics() {
  static const std::vector<CounterMetric> metrics{
      {"gpu__time_duration.sum", &Counters::seconds, 1e-9},
      {"dram__bytes.sum", &Counters::memory_bytes},
      {"lts__t_sectors_srcunit_tex.sum", &Counters::cache_bytes, sector_bytes},
      {"smsp__sass_thread_inst_executed_op_fadd_pred_on.sum", &Counters::float_flops},
      {"smsp__sass_thread_inst_executed_op_fmul_pred_on.sum", &Counters::float_flops},
      {"smsp__sass_thread_inst_executed_op_ffma_pred_on.sum", &Counters::float_flops, 2},
      {"smsp__sass_thread_inst_executed_op_dadd_pred_on.sum", &Counters::double_flops},
      {"smsp__sass_thread_inst_executed_op_dmul_pred_on.sum", &Counters::double_flops},
      {"smsp__sass_thread_inst_executed_op_dfma_pred_on.sum", &Counters::double_flops, 2},
      {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", &Counters::requests},
      {"l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", &Counters::requests},
      {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", &Counters::sectors},
      {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", &Counters::sectors},
      {"smsp__sass_data_bytes_mem_global_op_ld.sum", &Counters::requested_bytes},
      {"smsp__sass_data_bytes_mem_global_op_st.sum", &Counters::requested_bytes},
      {"l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", &Counters::local_sectors},
      {"l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum", &Counters::local_sectors},
      {"smsp__inst_executed.sum", &Counters::warp_instructions},
      {"smsp__thread_inst_executed.sum", &Counters::thread_instructions},
      {"smsp__issue_active.avg.pct_of_peak_sustained_elapsed", &Counters::issue_seconds, busy_percent},
      {"sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed", &Counters::double_seconds,
       busy_percent},
      {"sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed", &Counters::tensor_seconds,
       busy_percent},
      {"sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_elapsed", &Counters::special_seconds,
       busy_percent},
      {"l1tex__data_pipe_lsu_wavefronts.avg.pct_of_peak_sustained_elapsed", &Counters::load_store_seconds,
       busy_percent},
      {"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum", &Counters::shared_wavefronts},
      {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", &Counters::bank_conflicts},
      {"l1tex__t_sectors_pipe_lsu_mem_global_op_atom.sum", &Counters::atomic_sectors},
      {"l1tex__t_sectors_pipe_lsu_mem_global_op_red.sum", &Counters::atomic_sectors},
  };
  return metrics;
}

CUcontext current_context() {
  CUcontext context = nullptr;
  WG_DRIVER(cuCtxGetCurrent)(&context);
  return context;
}

std::vector<std::uint8_t> available_counters() {
  CUpti_Profiler_GetCounterAvailability_Params query{
      .structSize = CUpti_Profiler_GetCounterAvailability_Params_STRUCT_SIZE, .ctx = current_context()};
  WG_CHECK_CUPTI(cuptiProfilerGetCounterAvailability, &query);
  std::vector<std::uint8_t> image(query.counterAvailabilityImageSize);
  query.pCounterAvailabilityImage = image.data();
  WG_CHECK_CUPTI(cuptiProfilerGetCounterAvailability, &query);
  return image;
}

}  // namespace

/// The metrics that a GPU has, and their schedule of passes. It lasts until the process ends.
struct RangeProfiler::Configuration {
  explicit Configuration(CUdevice device) {
    CUpti_Profiler_Initialize_Params start{CUpti_Profiler_Initialize_Params_STRUCT_SIZE};
    WG_CHECK_CUPTI(cuptiProfilerInitialize, &start);
    CUpti_Device_GetChipName_Params chip{.structSize = CUpti_Device_GetChipName_Params_STRUCT_SIZE,
                                         .deviceIndex = static_cast<std::size_t>(device)};
    WG_CHECK_CUPTI(cuptiDeviceGetChipName, &chip);
    const std::vector<std::uint8_t> available = available_counters();
    CUpti_Profiler_Host_Initialize_Params create{
        .structSize = CUpti_Profiler_Host_Initialize_Params_STRUCT_SIZE,
        .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
        .pChipName = chip.pChipName,
        .pCounterAvailabilityImage = available.data()};
    WG_CHECK_CUPTI(cuptiProfilerHostInitialize, &create);
    host = create.pHostObject;

    for (const CounterMetric& metric : all_metrics()) {
      CUpti_Profiler_Host_GetMetricProperties_Params query{
          CUpti_Profiler_Host_GetMetricProperties_Params_STRUCT_SIZE, nullptr, host, metric.name};
      if (WG_CUPTI(cuptiProfilerHostGetMetricProperties)(&query) == CUPTI_SUCCESS) {
        metrics.push_back(metric);
        names.push_back(metric.name);
      }
    }
    // Metrics that patch the kernel give each other's values unless they are added in one call.
    CUpti_Profiler_Host_ConfigAddMetrics_Params add{CUpti_Profiler_Host_ConfigAddMetrics_Params_STRUCT_SIZE,
                                                    nullptr, host, names.data(), names.size()};
    WG_CHECK_CUPTI(cuptiProfilerHostConfigAddMetrics, &add);
    CUpti_Profiler_Host_GetConfigImageSize_Params size{
        CUpti_Profiler_Host_GetConfigImageSize_Params_STRUCT_SIZE, nullptr, host};
    WG_CHECK_CUPTI(cuptiProfilerHostGetConfigImageSize, &size);
    image.resize(size.configImageSize);
    CUpti_Profiler_Host_GetConfigImage_Params get{CUpti_Profiler_Host_GetConfigImage_Params_STRUCT_SIZE,
                                                  nullptr, host, image.size(), image.data()};
    WG_CHECK_CUPTI(cuptiProfilerHostGetConfigImage, &get);
  }

  Counters evaluate(const std::vector<std::uint8_t>& data, std::size_t launch) const {
    std::vector<const char*> wanted = names;
    std::vector<double> values(names.size());
    CUpti_Profiler_Host_EvaluateToGpuValues_Params evaluation{
        .structSize = CUpti_Profiler_Host_EvaluateToGpuValues_Params_STRUCT_SIZE,
        .pHostObject = host,
        .pCounterDataImage = data.data(),
        .counterDataImageSize = data.size(),
        .rangeIndex = launch,
        .ppMetricNames = wanted.data(),
        .numMetrics = wanted.size(),
        .pMetricValues = values.data()};
    WG_CHECK_CUPTI(cuptiProfilerHostEvaluateToGpuValues, &evaluation);
    Counters counters;
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      const double unit = metrics[i].weight == busy_percent ? counters.seconds : 1;
      counters.*metrics[i].counter += values[i] > 0 ? values[i] * metrics[i].weight * unit : 0;  // skips NaN
    }
    return counters;
  }

  CUpti_Profiler_Host_Object* host = nullptr;
  std::vector<CounterMetric> metrics;
  std::vector<const char*> names;
  std::vector<std::uint8_t> image;
};

RangeProfiler::RangeProfiler(int max_launches) {
  static auto& configurations = *new std::map<CUdevice, Configuration>;
  CUdevice device = 0;
  WG_DRIVER(cuCtxGetDevice)(&device);
  configuration_ = &configurations.try_emplace(device, device).first->second;

  CUpti_RangeProfiler_Enable_Params enable{CUpti_RangeProfiler_Enable_Params_STRUCT_SIZE, nullptr,
                                           current_context()};
  WG_CHECK_CUPTI(cuptiRangeProfilerEnable, &enable);
  profiler_ = enable.pRangeProfilerObject;
  try {
    start(max_launches);
  } catch (const Unavailable&) {
    disable();
    throw;
  }
}

RangeProfiler::~RangeProfiler() {
  disable();
}

void RangeProfiler::start(int max_launches) {
  std::vector<const char*> names = configuration_->names;
  const auto ranges = static_cast<std::uint32_t>(max_launches);
  CUpti_RangeProfiler_GetCounterDataSize_Params size{
      CUpti_RangeProfiler_GetCounterDataSize_Params_STRUCT_SIZE,
      nullptr,
      profiler_,
      names.data(),
      names.size(),
      ranges,
      ranges};
  WG_CHECK_CUPTI(cuptiRangeProfilerGetCounterDataSize, &size);
  data_.resize(size.counterDataSize);
  CUpti_RangeProfiler_CounterDataImage_Initialize_Params clear{
      CUpti_RangeProfiler_CounterDataImage_Initialize_Params_STRUCT_SIZE, nullptr, profiler_, data_.size(),
      data_.data()};
  WG_CHECK_CUPTI(cuptiRangeProfilerCounterDataImageInitialize, &clear);

  CUpti_RangeProfiler_SetConfig_Params set{.structSize = CUpti_RangeProfiler_SetConfig_Params_STRUCT_SIZE,
                                           .pRangeProfilerObject = profiler_,
                                           .configSize = configuration_->image.size(),
                                           .pConfig = configuration_->image.data(),
                                           .counterDataImageSize = data_.size(),
                                           .pCounterDataImage = data_.data(),
                                           .range = CUPTI_AutoRange,
                                           .replayMode = CUPTI_KernelReplay,
                                           .maxRangesPerPass = ranges,
                                           .numNestingLevels = 1,
                                           .minNestingLevel = 1,
                                           .passIndex = 0,
                                           .targetNestingLevel = 1};
  WG_CHECK_CUPTI(cuptiRangeProfilerSetConfig, &set);
  CUpti_RangeProfiler_Start_Params begin{CUpti_RangeProfiler_Start_Params_STRUCT_SIZE, nullptr, profiler_};
  WG_CHECK_CUPTI(cuptiRangeProfilerStart, &begin);
}

void RangeProfiler::disable() {
  CUpti_RangeProfiler_Disable_Params end{CUpti_RangeProfiler_Disable_Params_STRUCT_SIZE, nullptr, profiler_};
  WG_CUPTI(cuptiRangeProfilerDisable)(&end);
}

std::vector<Counters> RangeProfiler::finish() {
  CUpti_RangeProfiler_Stop_Params stop{CUpti_RangeProfiler_Stop_Params_STRUCT_SIZE, nullptr, profiler_};
  WG_CHECK_CUPTI(cuptiRangeProfilerStop, &stop);
  CUpti_RangeProfiler_DecodeData_Params decode{CUpti_RangeProfiler_DecodeData_Params_STRUCT_SIZE, nullptr,
                                               profiler_};
  WG_CHECK_CUPTI(cuptiRangeProfilerDecodeData, &decode);
  CUpti_RangeProfiler_GetCounterDataInfo_Params info{
      CUpti_RangeProfiler_GetCounterDataInfo_Params_STRUCT_SIZE, nullptr, data_.data(), data_.size()};
  WG_CHECK_CUPTI(cuptiRangeProfilerGetCounterDataInfo, &info);
  std::vector<Counters> launches(info.numTotalRanges);
  for (std::size_t i = 0; i < launches.size(); ++i) {
    launches[i] = configuration_->evaluate(data_, i);
  }
  return launches;
}

}  // namespace warpglass

#else

#include "compute/core/errors.hpp"

namespace warpglass {

RangeProfiler::RangeProfiler(int /*max_launches*/) {
  throw Unavailable("this build's CUDA Toolkit has no CUPTI 12.6 or later");
}

RangeProfiler::~RangeProfiler() = default;

std::vector<Counters> RangeProfiler::finish() {
  return {};
}

}  // namespace warpglass

#endif
