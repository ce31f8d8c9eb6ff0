#include "compute/lab/limits/measure_limits.hpp"

#include "compute/core/device/device_cache.hpp"
#include "compute/core/errors.hpp"
#include "compute/core/timing/stopwatch.hpp"
#include "compute/lab/measure/sampling.hpp"

namespace warpglass::lab {

double best_seconds(const std::function<void()>& work) {
  const auto time_once = [&] {
    const Stopwatch clock;
    work();
    return 1e3 * clock.seconds();
  };
  return 1e-3 * sample(time_once, {.warm_up = 0.02, .minimum = 0.04, .maximum = 0.12}).p10;
}

Limits measure_limits(Backend backend) {
  Limits limits{backend, device_name(backend)};
  (backend == Backend::cuda ? measure_gpu : measure_cpu)(limits);
  try {
    remember_limits(limits);
  } catch (const RunError&) {  // NOLINT(bugprone-empty-catch): they will be measured again next time
  }
  return limits;
}

Limits device_limits(Backend backend) {
  const std::optional<Limits> known = recall_limits(backend);
  return known ? *known : measure_limits(backend);
}

}  // namespace warpglass::lab
