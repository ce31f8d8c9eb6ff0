#include "compute/core/timing/timeline.hpp"

#include <algorithm>
#include <cmath>

namespace warpglass {

void StageTiming::add(const StageTiming& more) {
  const double all_flops = flops + more.flops;
  double_share = all_flops > 0 ? (double_share * flops + more.double_share * more.flops) / all_flops
                               : std::max(double_share, more.double_share);
  on_host = more.on_host && (on_host || launches == 0);
  crosses_bus |= more.crosses_bus;
  milliseconds += more.milliseconds;
  bytes += more.bytes;
  flops = all_flops;
  launches += more.launches;
  accumulate(counters, more.counters);
  if (more.kernel.blocks * more.kernel.block_threads >= kernel.blocks * kernel.block_threads) {
    kernel = more.kernel;
  }
}

void StageTiming::set_counters(const Counters& launch) {
  // If the other launches are unlike that one, only its rates carry over.
  constexpr double timer_noise = 3e-6;
  const double usual = 1e-3 * milliseconds / launches;
  const bool is_alike = std::abs(usual - launch.seconds) < std::max(timer_noise, 0.25 * usual);
  counters = {};
  accumulate(counters, launch, launches * (is_alike ? 1 : usual / launch.seconds));

  // A kernel whose data stays in L2 is measured against L2.
  const bool is_cached = counters.memory_bytes < 0.1 * counters.cache_bytes;
  bytes = bytes > 0 ? bytes : (is_cached ? counters.cache_bytes : counters.memory_bytes);
  if (const double counted = counters.float_flops + counters.double_flops; flops == 0 && counted > 0) {
    flops = counted;
    double_share = counters.double_flops / counted;
  }
}

void FrameTiming::add(const StageTiming& stage) {
  const StageTiming* known = find(stage.name);
  (known != nullptr ? stages[known - stages.data()] : stages.emplace_back(stage.name)).add(stage);

  bus_bytes += stage.crosses_bus ? stage.bytes : 0;
}

double FrameTiming::milliseconds() const {
  double sum = 0;
  for (const StageTiming& stage : stages) {
    sum += stage.milliseconds;
  }
  return sum;
}

const StageTiming* FrameTiming::find(std::string_view name) const {
  const auto found = std::find_if(stages.begin(), stages.end(),
                                  [&](const StageTiming& stage) { return stage.name == name; });
  return found == stages.end() ? nullptr : &*found;
}

double percentile(std::vector<double> samples, double fraction) {
  if (samples.empty()) {
    return 0;
  }
  std::sort(samples.begin(), samples.end());
  const double rank = fraction * static_cast<double>(samples.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  return std::lerp(samples[below], samples[std::min(below + 1, samples.size() - 1)], rank - std::floor(rank));
}

std::vector<StageSummary> summarize(const std::vector<FrameTiming>& frames) {
  std::vector<StageSummary> summaries;
  std::vector<std::vector<double>> samples;
  for (const FrameTiming& frame : frames) {
    for (const StageTiming& stage : frame.stages) {
      const auto is_this = [&](const StageSummary& summary) { return summary.total.name == stage.name; };
      const auto index = std::find_if(summaries.begin(), summaries.end(), is_this) - summaries.begin();
      if (index == std::ssize(summaries)) {
        summaries.push_back({.total = {.name = stage.name}});
        samples.emplace_back();
      }
      summaries[index].total.add(stage);
      samples[index].push_back(stage.milliseconds);
    }
  }
  for (std::size_t i = 0; i < summaries.size(); ++i) {
    summaries[i].frames = samples[i].size();
    summaries[i].median_milliseconds = percentile(samples[i], 0.5);
    summaries[i].p99_milliseconds = percentile(samples[i], 0.99);
  }
  return summaries;
}

FrameTiming mean_frame(const std::vector<FrameTiming>& frames) {
  const auto count = static_cast<double>(frames.size());
  FrameTiming mean;
  for (const FrameTiming& frame : frames) {
    mean.wall_milliseconds += frame.wall_milliseconds / count;
    for (StageTiming stage : frame.stages) {
      for (double* amount : {&stage.milliseconds, &stage.bytes, &stage.flops, &stage.launches}) {
        *amount /= count;
      }
      mean.add(stage);
    }
  }
  return mean;
}

}  // namespace warpglass
