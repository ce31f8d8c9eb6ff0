#include "compute/core/timeline.hpp"

#include <algorithm>
#include <cmath>

namespace warpglass {
namespace {

void accumulate(StageTiming& total, double milliseconds, double bytes, double flops) {
  total.milliseconds += milliseconds;
  total.bytes += bytes;
  total.flops += flops;
}

}  // namespace

void FrameTiming::add(const Stage& stage, double milliseconds) {
  const StageTiming* known = find(stage.name);
  StageTiming& total = known != nullptr ? stages[known - stages.data()] : stages.emplace_back(stage.name);
  accumulate(total, milliseconds, stage.bytes, stage.flops);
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
      accumulate(summaries[index].total, stage.milliseconds, stage.bytes, stage.flops);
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

}  // namespace warpglass
