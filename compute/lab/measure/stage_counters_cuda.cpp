#include <map>

#include "compute/core/device/range_profiler.hpp"
#include "compute/lab/measure/stage_counters.hpp"

namespace warpglass::lab {
namespace {

/// Counting takes about half a second a kernel, so it is for stages with this share of the frame or more.
constexpr double counted_share = 0.15;
constexpr int max_kernels_of_a_stage = 3;

/// Counts the kernels of one stage while it lives.
class StageCount {
 public:
  StageCount(Queue& queue, StageTiming& stage, std::string& failure)
      : queue_(queue), stage_(stage), failure_(failure) {}
  StageCount(const StageCount&) = delete;
  StageCount& operator=(const StageCount&) = delete;

  ~StageCount() {
    try {
      queue_.wait();
      Counters sum;
      for (const Counters& launch : profiler_.finish()) {
        accumulate(sum, launch);
      }
      if (sum) {
        stage_.set_counters(sum);
      }
    } catch (const std::runtime_error& error) {
      failure_ = error.what();
    }
  }

 private:
  Queue& queue_;
  StageTiming& stage_;
  std::string& failure_;
  RangeProfiler profiler_{max_kernels_of_a_stage};
};

}  // namespace

void read_stage_counters(Trial& trial, Workbench& bench, FrameTiming& frame) {
  std::map<std::string, StageTiming*> wanted;
  for (StageTiming& stage : frame.stages) {
    if (stage.kernel.registers > 0 && stage.milliseconds >= counted_share * frame.milliseconds()) {
      wanted[stage.name] = &stage;
    }
  }
  Queue& queue = trial.queue();
  trial.prepare();
  queue.observe_stages([&](const Stage& stage) -> std::shared_ptr<void> {
    const auto entry = wanted.extract(stage.name);
    if (!entry || !bench.why_no_counters.empty()) {
      return nullptr;
    }
    queue.wait();
    try {
      return std::make_shared<StageCount>(queue, *entry.mapped(), bench.why_no_counters);
    } catch (const Unavailable& error) {
      bench.why_no_counters = error.what();
      return nullptr;
    }
  });
  const std::shared_ptr<Queue> observed(&queue, [](Queue* same) { same->observe_stages({}); });
  trial.frame();
  queue.clear_timeline();
}

}  // namespace warpglass::lab
