#include "compute/lab/profile/analysis/replay.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

namespace warpglass::lab::profiler {
namespace {

constexpr double never = -std::numeric_limits<double>::infinity();

double end_of(const std::vector<double>& ends, int index) {
  return index == none ? never : ends[index];
}

/// The dependency that ends last.
int last_of(const Dependencies& dependencies, const Schedule& schedule) {
  return *std::max_element(dependencies.begin(), dependencies.end(), [&](int a, int b) {
    return end_of(schedule.operation_ends, a) < end_of(schedule.operation_ends, b);
  });
}

double ready_time(const Dependencies& dependencies, const Schedule& schedule) {
  return end_of(schedule.operation_ends, last_of(dependencies, schedule));
}

/// Walks back from an event along the edges that decided its time.
class PathWalk {
 public:
  PathWalk(const DependencyGraph& graph, const Schedule& schedule, double from, double to)
      : graph_(graph), schedule_(schedule), from_(from), time_(to) {
    path_.gaps.resize(graph.calls.size());
    path_.calls.resize(graph.calls.size());
    path_.delays.resize(graph.operations.size());
    path_.operations.resize(graph.operations.size());
  }

  enum class Event : std::uint8_t { call_start, call_end, operation_end };

  CriticalPath walk(Event event, int index) {
    while (index != none && time_ > from_) {
      std::tie(event, index) =
          event == Event::call_start
              ? before_call(index)
              : (event == Event::call_end ? through_call(index) : through_operation(index));
    }
    return std::move(path_);
  }

 private:
  using Step = std::pair<Event, int>;

  void charge(double& part, double back_to) {
    back_to = std::clamp(back_to, from_, time_);
    part += time_ - back_to;
    time_ = back_to;
  }

  Step before_call(int index) {
    const CallNode& call = graph_.calls[index];
    const double own = end_of(schedule_.call_ends, call.previous);
    const int cause = own > end_of(schedule_.call_ends, call.anchor) + call.gap ? call.previous : call.anchor;
    charge(path_.gaps[index], end_of(schedule_.call_ends, cause));
    return {Event::call_end, cause};
  }

  Step through_call(int index) {
    const int awaited = last_of(graph_.calls[index].awaited, schedule_);
    const double ready = end_of(schedule_.operation_ends, awaited);
    charge(path_.calls[index], std::max(ready, schedule_.call_starts[index]));
    return ready > schedule_.call_starts[index] ? Step{Event::operation_end, awaited}
                                                : Step{Event::call_start, index};
  }

  Step through_operation(int index) {
    const OperationNode& operation = graph_.operations[index];
    charge(path_.operations[index], schedule_.operation_ends[index] - operation.duration);
    const int before = last_of(operation.after, schedule_);
    const double ready = end_of(schedule_.operation_ends, before);
    const double issued = schedule_.call_starts[operation.call];
    const bool was_queued = ready + operation.gap > issued + operation.latency;
    charge(path_.delays[index], was_queued ? ready : issued);
    return was_queued ? Step{Event::operation_end, before} : Step{Event::call_start, operation.call};
  }

  const DependencyGraph& graph_;
  const Schedule& schedule_;
  double from_;
  double time_;
  CriticalPath path_;
};

}  // namespace

void DependencyGraph::remove(int call) {
  calls[call].duration = 0;
  calls[call].awaited = no_dependencies;
  for (OperationNode& operation : operations_of(call)) {
    operation = {.call = call, .after = operation.after};
  }
}

Schedule replay(const DependencyGraph& graph) {
  Schedule schedule;
  schedule.call_starts.reserve(graph.calls.size());
  schedule.call_ends.reserve(graph.calls.size());
  schedule.operation_ends.reserve(graph.operations.size());
  schedule.boundaries.reserve(graph.calls.size() + 1);
  schedule.boundaries.push_back(0);
  for (const CallNode& call : graph.calls) {
    const double start = std::max(std::max(0.0, end_of(schedule.call_ends, call.anchor)) + call.gap,
                                  end_of(schedule.call_ends, call.previous));
    double boundary = schedule.boundaries.back();
    for (int i = call.first_operation; i < call.end_operation; ++i) {
      const OperationNode& operation = graph.operations[i];
      const double end =
          std::max(start + operation.latency, ready_time(operation.after, schedule) + operation.gap) +
          operation.duration;
      schedule.operation_ends.push_back(end);
      boundary = std::max(boundary, end);
    }
    const double end = std::max(start, std::max(start, ready_time(call.awaited, schedule)) + call.duration);
    schedule.call_starts.push_back(start);
    schedule.call_ends.push_back(end);
    schedule.boundaries.push_back(std::max(boundary, end));
  }
  return schedule;
}

CriticalPath critical_path(const DependencyGraph& graph, const Schedule& schedule, int first, int end) {
  const double finish = schedule.boundaries[end];
  PathWalk walk(graph, schedule, schedule.boundaries[first], finish);
  const auto calls = std::span(schedule.call_ends).first(end);
  if (const auto last = std::find(calls.begin(), calls.end(), finish); last != calls.end()) {
    return walk.walk(PathWalk::Event::call_end, static_cast<int>(last - calls.begin()));
  }
  const auto& operations = schedule.operation_ends;
  const auto last = std::find(operations.begin(), operations.end(), finish);
  return walk.walk(PathWalk::Event::operation_end,
                   last != operations.end() ? static_cast<int>(last - operations.begin()) : none);
}

}  // namespace warpglass::lab::profiler
