#include "compute/lab/measure/tuner.hpp"

#include <algorithm>

#include "compute/lab/measure/scene_trial.hpp"

namespace warpglass::lab {
namespace {

/// Six rounds are the fewest that give a median a 95% confidence interval.
constexpr int min_rounds = 6;
constexpr int max_rounds = 25;
constexpr double wanted_seconds = 4;

/// One kernel's launch shapes, the default first, and the times of each.
struct Search {
  std::vector<LaunchShape> shapes;
  std::vector<std::vector<double>> samples;
};

using Searches = std::map<std::string, Search>;

Searches plan(const LaunchShapes& seen) {
  Searches searches;
  for (const auto& [kernel, use] : seen.uses()) {
    Search& search = searches[kernel];
    search.shapes.push_back(use.default_shape);
    const auto& candidates = candidate_shapes(use.default_shape.family);
    std::remove_copy(candidates.begin(), candidates.end(), std::back_inserter(search.shapes),
                     use.default_shape);
    search.samples.resize(search.shapes.size());
  }
  return searches;
}

std::int64_t affordable_steps(Run& run, Workbench& bench) {
  constexpr double wanted_milliseconds = 40;
  OpeningSteps one(run, 1);
  return static_cast<std::int64_t>(clamped<double>(
      wanted_milliseconds / run_frame(one, bench).wall_milliseconds, 1, OpeningSteps::default_steps));
}

/// All kernels try their nth shape in the same frame, since each is timed by itself.
void try_shapes(std::size_t index, Searches& searches, Trial& trial, Workbench& bench) {
  LaunchShapes::Preferences shapes;
  for (const auto& [kernel, search] : searches) {
    shapes[kernel] = search.shapes[index % search.shapes.size()];
  }
  trial.queue().shapes().prefer(shapes);
  std::map<std::string, double> totals;
  for (const Span& span : run_frame(trial, bench).spans) {
    totals[span.kernel] += span.milliseconds;
  }
  for (auto& [kernel, search] : searches) {
    if (totals.contains(kernel)) {
      search.samples[index % search.shapes.size()].push_back(totals[kernel]);
    }
  }
}

}  // namespace

const ShapeTime& TunedKernel::best() const {
  const ShapeTime* fastest = &default_shape;
  for (const ShapeTime& candidate : candidates) {
    if (candidate.time.samples > 0 && compare(candidate.time, default_shape.time) < 0 &&
        candidate.time.median < fastest->time.median) {
      fastest = &candidate;
    }
  }
  return *fastest;
}

std::vector<TunedKernel> tune(Run& run, const ProgressReport& report) {
  Workbench bench;
  OpeningSteps trial(run, affordable_steps(run, bench));
  Queue& queue = run.queue();
  queue.keep_spans(Queue::all_spans);
  queue.set_timing(Queue::Timing::exact);
  queue.shapes().prefer({});
  run_frame(trial, bench);
  Searches searches = plan(queue.shapes());
  std::size_t longest = 1;
  for (const auto& [kernel, search] : searches) {
    longest = std::max(longest, search.shapes.size());
  }

  // The shapes are interleaved, so that clock drift favours none of them.
  const double round_seconds =
      1e-3 * run_frame(trial, bench).wall_milliseconds * static_cast<double>(longest);
  const auto rounds =
      static_cast<std::size_t>(clamped<double>(wanted_seconds / round_seconds, min_rounds, max_rounds));
  for (std::size_t turn = 0; turn < rounds * longest; ++turn) {
    try_shapes(turn % longest, searches, trial, bench);
    if (report) {
      report(static_cast<double>(turn + 1) / static_cast<double>(rounds * longest));
    }
  }

  std::vector<TunedKernel> kernels;
  for (const auto& [name, search] : searches) {
    if (search.samples[0].empty()) {
      continue;  // it is untimed instrumentation
    }
    TunedKernel& kernel =
        kernels.emplace_back(TunedKernel{name, {search.shapes[0], estimate(search.samples[0])}});
    for (std::size_t i = 1; i < search.shapes.size(); ++i) {
      kernel.candidates.push_back({search.shapes[i], estimate(search.samples[i])});
    }
  }
  queue.keep_spans(0);
  queue.set_timing(Queue::Timing::ordinary);
  queue.shapes().prefer(with_best_shapes({}, kernels));
  run.rewind();
  return kernels;
}

LaunchShapes::Preferences with_best_shapes(LaunchShapes::Preferences remembered,
                                           const std::vector<TunedKernel>& kernels) {
  for (const TunedKernel& kernel : kernels) {
    if (kernel.best().shape == kernel.default_shape.shape) {
      remembered.erase(kernel.name);
    } else {
      remembered[kernel.name] = kernel.best().shape;
    }
  }
  return remembered;
}

}  // namespace warpglass::lab
