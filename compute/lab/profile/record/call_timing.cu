#include <vector>

#include "compute/core/device/cuda_check.hpp"
#include "compute/core/timing/stopwatch.hpp"
#include "compute/lab/profile/record/call_timing.hpp"

namespace warpglass::lab::profiler {
namespace {

/// The calls in a batch, which all fit in the GPU's queue.
constexpr int batch = 200;
constexpr int batches = 40;

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

/// The median time of a step. `drains` includes the GPU's work.
template <class Step>
double seconds_for(const std::function<double()>& excluded, bool drains, const Step& step) {
  std::vector<double> times;
  for (int i = 0; i < batches; ++i) {
    check_cuda(cudaDeviceSynchronize(), "timing calls");
    const double before = excluded();
    const Stopwatch clock;
    for (int call = 0; call < batch; ++call) {
      step();
    }
    if (drains) {
      cudaDeviceSynchronize();
    }
    times.push_back((clock.seconds() - (excluded() - before)) / batch);
  }
  return percentile(times, 0.5);
}

}  // namespace

TracingCost time_calls(const std::function<double()>& excluded) {
  constexpr long long longer_than_a_launch = 20'000;
  const auto nothing = [] { return 0.0; };
  return {.call = seconds_for(excluded, false, [] { cudaStreamSynchronize(nullptr); }),
          .launch = seconds_for(excluded, false, [] { spin<<<1, 32>>>(0); }),
          .kernel = seconds_for(nothing, true, [] { spin<<<1, 32>>>(longer_than_a_launch); }),
          .round_trip = seconds_for(nothing, false, [] {
            spin<<<1, 32>>>(0);
            cudaDeviceSynchronize();
          })};
}

}  // namespace warpglass::lab::profiler
