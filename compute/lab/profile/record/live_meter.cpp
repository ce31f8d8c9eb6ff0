#include "compute/lab/profile/record/live_meter.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "compute/lab/kernel/symbol_names.hpp"
#include "compute/lab/profile/recording.hpp"

namespace warpglass::lab::profiler {

void LiveMeter::add(int process, const recorder::Work& work, const std::string& symbol) {
  if (work.kind > WorkKind::memset) {
    return;
  }
  Total& total = totals_[{process, work.kind, work.name}];
  if (total.stage.name.empty()) {
    total.is_kernel = work.kind == WorkKind::kernel;
    total.stage.name = total.is_kernel ? short_name(symbol) : work_name(work.kind);
  }
  total.stage.milliseconds += 1e-6 * static_cast<double>(work.end - work.start);
  total.stage.launches += 1;
  start_ = start_ > 0 ? start_ : work.start;
  end_ = std::max(end_, work.end);
}

std::optional<FrameTiming> LiveMeter::take() {
  constexpr std::size_t named_stages = 6;
  double frames = std::numeric_limits<double>::infinity();
  FrameTiming sum;
  for (auto& [key, total] : totals_) {
    if (total.stage.launches > 0) {
      frames = total.is_kernel && total.has_run_before ? std::min(frames, total.stage.launches) : frames;
      sum.add(std::exchange(total.stage, {total.stage.name}));
      total.has_run_before = true;
    }
  }
  const double elapsed = 1e-6 * static_cast<double>(end_ - start_);
  start_ = end_;
  if (!std::isfinite(frames)) {
    return std::nullopt;
  }
  std::sort(sum.stages.begin(), sum.stages.end(),
            [](const StageTiming& a, const StageTiming& b) { return a.milliseconds > b.milliseconds; });
  frames_ += frames;
  FrameTiming frame{.frame = static_cast<std::int64_t>(frames_), .wall_milliseconds = elapsed / frames};
  for (std::size_t i = 0; i < sum.stages.size(); ++i) {
    frame.add({i < named_stages ? sum.stages[i].name : "other work", sum.stages[i].milliseconds / frames});
  }
  frame.add({"GPU idle", std::max(0.0, frame.wall_milliseconds - frame.milliseconds())});
  return frame;
}

}  // namespace warpglass::lab::profiler
