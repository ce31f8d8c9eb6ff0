#include "compute/lab/measure/trial.hpp"

#include <ctime>

#include "compute/lab/measure/stage_counters.hpp"

namespace warpglass::lab {
namespace {

/// Sets a queue's timing for as long as it lives.
class TimingMode {
 public:
  TimingMode(Queue& queue, Queue::Timing timing) : queue_(queue) { queue.set_timing(timing); }
  TimingMode(const TimingMode&) = delete;
  TimingMode& operator=(const TimingMode&) = delete;
  ~TimingMode() { queue_.set_timing(Queue::Timing::ordinary); }

 private:
  Queue& queue_;
};

/// Each stage's median over the last `samples` frames. The frames before them were warm-up.
FrameTiming median_frame(std::vector<FrameTiming> frames, int samples) {
  frames.erase(frames.begin(), frames.end() - samples);
  FrameTiming typical = mean_frame(frames);
  const std::vector<StageSummary> summaries = summarize(frames);
  for (std::size_t i = 0; i < summaries.size(); ++i) {
    const double presence = static_cast<double>(summaries[i].frames) / samples;
    typical.stages[i].milliseconds = summaries[i].median_milliseconds * presence;
  }
  return typical;
}

}  // namespace

FrameTiming run_frame(Trial& trial, Workbench& bench) {
  Queue& queue = trial.queue();
  trial.prepare();
  queue.clear_timeline();
  if (bench.options().cold && trial.site().hardware) {
    bench.flush_cache(*trial.site().hardware);
  }
  const Stopwatch clock;
  trial.frame();
  queue.wait();
  const double milliseconds = 1e3 * clock.seconds();
  queue.end_frame();
  FrameTiming frame = std::move(queue.take_frames().back());
  frame.wall_milliseconds = milliseconds;
  return frame;
}

Estimate time_frames(Trial& trial, Workbench& bench, const StoppingCriterion& stopping) {
  const TimingMode mode(trial.queue(), Queue::Timing::off);
  return sample([&] { return run_frame(trial, bench).wall_milliseconds; }, stopping);
}

Measurement measure(Trial& trial, Workbench& bench, const StoppingCriterion& stopping, bool wants_counters) {
  Queue& queue = trial.queue();
  Measurement measurement;
  std::vector<FrameTiming> frames;
  const auto run_and_keep = [&]() -> const FrameTiming& {
    frames.push_back(run_frame(trial, bench));
    if (frames.size() == 1) {
      measurement.result = trial.result();
    }
    return frames.back();
  };

  // The host's clock costs nothing, so one pass serves. A GPU's events would lengthen the frame that they
  // time.
  queue.keep_spans(queue.on_gpu() ? 0 : Queue::all_spans);
  std::vector<Span> spans;
  double busy_threads = 0;
  if (queue.on_gpu()) {
    {
      const TimingMode mode(queue, Queue::Timing::exact);
      measurement.stages = sample([&] { return run_and_keep().milliseconds(); }, stopping);
    }
    measurement.wall = time_frames(trial, bench, stopping);
    queue.keep_spans(Queue::all_spans);
    spans = run_frame(trial, bench).spans;
  } else {
    const Stopwatch clock;
    const std::clock_t before = std::clock();
    measurement.wall = sample([&] { return run_and_keep().wall_milliseconds; }, stopping);
    busy_threads = static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / clock.seconds();
    measurement.stages = measurement.wall;
    spans = frames.back().spans;
  }
  queue.keep_spans(0);

  measurement.frame = median_frame(std::move(frames), measurement.stages.samples);
  measurement.frame.wall_milliseconds = measurement.wall.median;
  measurement.frame.spans = std::move(spans);
  for (StageTiming& stage : measurement.frame.stages) {
    stage.kernel.busy_threads = queue.on_gpu() ? stage.kernel.busy_threads : busy_threads;
  }
  trial.annotate(measurement.frame);
  if (queue.on_gpu() && wants_counters && bench.options().reads_counters && bench.why_no_counters.empty()) {
    read_stage_counters(trial, bench, measurement.frame);
  }
  return measurement;
}

void record(VariantResult& variant, const Trial& trial, const Measurement& measurement, Workbench& bench) {
  const ExecutionSite site = trial.site();
  variant.device = site.device;
  variant.hardware = site.hardware;
  variant.time = measurement.wall;
  variant.frame = measurement.frame;
  if (site.hardware) {
    variant.findings = find_causes(variant.frame, bench.limits(*site.hardware));
  }
}

}  // namespace warpglass::lab
