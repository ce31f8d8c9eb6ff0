// Infers a recording's dependencies and delays from its times.

#include <algorithm>
#include <limits>
#include <map>
#include <queue>
#include <utility>

#include "compute/lab/profile/analysis/replay.hpp"

namespace warpglass::lab::profiler {
namespace {

/// The most by which the GPU's clock is taken to differ from the host's.
constexpr double clock_skew = 20e-6;

/// With this many operations queued, a slow call is waiting for room in the queue.
constexpr int deep_queue = 64;

/// The driver returns at once from a pageable upload up to this size.
constexpr double buffered_upload_bytes = 65536;

// For a call site that never shows them: the delay from a launch to an idle GPU's start, and between two
// queued operations.
constexpr double default_latency = 4e-6;
constexpr double default_gap = 1e-6;

/// Kernels, uploads and downloads each have hardware of their own.
int engine_of(const Activity& work) {
  return work.kind == WorkKind::upload ? 1 : (work.kind == WorkKind::download ? 2 : 0);
}

/// The medians of a delay, by the site of the call.
class TypicalDelays {
 public:
  void add(int site, double delay) { delays_[site].push_back(delay); }

  double of(int site, double fallback) {
    std::vector<double>& delays = delays_[site];
    if (delays.size() > 1) {
      delays = {percentile(std::move(delays), 0.5)};
    }
    return delays.empty() ? fallback : delays.front();
  }

 private:
  std::map<int, std::vector<double>> delays_;
};

/// The time within which managed memory was faulting or migrating.
class FaultTime {
 public:
  explicit FaultTime(const std::vector<Activity>& faults) {
    constexpr double same_burst = 500e-6;
    for (const Activity& fault : faults) {
      if (bursts_.empty() || fault.start > bursts_.back().second + same_burst) {
        bursts_.emplace_back(fault.start, fault.end);
      }
      bursts_.back().second = std::max(bursts_.back().second, fault.end);
    }
  }

  double within(double start, double end) const {
    double seconds = 0;
    auto burst = std::partition_point(bursts_.begin(), bursts_.end(),
                                      [&](const auto& each) { return each.second < start; });
    for (; burst != bursts_.end() && burst->first < end; ++burst) {
      seconds += std::min(end, burst->second) - std::max(start, burst->first);
    }
    return seconds;
  }

 private:
  std::vector<std::pair<double, double>> bursts_;
};

class GraphBuilder {
 public:
  explicit GraphBuilder(const Recording& recording)
      : calls_(recording.calls), work_(recording.work), recording_(recording), faults_(recording.faults) {
    graph_.calls.resize(calls_.size());
    graph_.operations.resize(work_.size());
    for (int i = 0; i < std::ssize(work_); ++i) {
      by_end_[engine_of(work_[i])].push_back(i);
    }
    for (std::vector<int>& indices : by_end_) {
      std::stable_sort(indices.begin(), indices.end(),
                       [&](int a, int b) { return work_[a].end < work_[b].end; });
    }
  }

  DependencyGraph build() {
    link_calls();
    find_contention();
    link_operations();
    time_operations();
    time_calls();
    return std::move(graph_);
  }

 private:
  double end_of(int operation) const {
    return operation == none ? -std::numeric_limits<double>::infinity() : work_[operation].end;
  }

  double end_of(const Dependencies& operations) const {
    return std::max({end_of(operations[0]), end_of(operations[1]), end_of(operations[2])});
  }

  std::vector<int>::const_iterator ended_by(int engine, double time) const {
    return std::partition_point(by_end_[engine].begin(), by_end_[engine].end(),
                                [&](int operation) { return work_[operation].end <= time; });
  }

  /// An engine's last operation to end by a time, of those before the index `limit`.
  int last_ended(int engine, double time, int limit) const {
    constexpr int max_steps = 64;
    auto at = ended_by(engine, time);
    for (int step = 0; step < max_steps && at != by_end_[engine].begin(); ++step) {
      if (*--at < limit) {
        return *at;
      }
    }
    return none;
  }

  void link_calls() {
    using Ending = std::pair<double, int>;
    std::priority_queue<Ending, std::vector<Ending>, std::greater<>> running;
    std::vector<int> last_of_thread(recording_.threads.size(), none);
    int anchor = none;
    int operation = 0;
    for (int i = 0; i < std::ssize(calls_); ++i) {
      const ApiCall& call = calls_[i];
      CallNode& node = graph_.calls[i];
      for (; !running.empty() && running.top().first <= call.start; running.pop()) {
        anchor = running.top().second;
      }
      running.emplace(call.end, i);
      node.anchor = anchor;
      node.previous = std::exchange(last_of_thread[call.thread], i);
      const double since = anchor == none ? 0 : calls_[anchor].end;
      node.gap = call.follows_break ? 0 : std::max(0.0, call.start - since - call.overhead);
      node.fault_seconds = std::min(node.gap, faults_.within(since, call.start));
      node.first_operation = operation;
      for (; operation < std::ssize(work_) && work_[operation].call == i; ++operation) {
        graph_.operations[operation].call = i;
      }
      node.end_operation = operation;
    }
  }

  /// Tracing holds a lock throughout a launch, so launches that overlap on several threads mostly wait for
  /// it.
  void find_contention() {
    is_contended_.resize(calls_.size());
    int last = none;
    for (int i = 0; i < std::ssize(calls_); ++i) {
      if (calls_[i].kind != CallKind::launch) {
        continue;
      }
      if (last != none && calls_[last].end > calls_[i].start && process_of(last) == process_of(i)) {
        is_contended_[last] = is_contended_[i] = true;
      }
      last = last == none || calls_[i].end > calls_[last].end ? i : last;
    }
  }

  int process_of(int call) const { return recording_.threads[calls_[call].thread].process; }

  /// An operation follows its stream's last one and its engine's. If it began as soon as another engine's
  /// ended, and could have begun well before or is of the same graph, it waited for that one too.
  void link_operations() {
    std::vector<int> last_of_stream(recording_.streams.size(), none);
    for (int i = 0; i < std::ssize(work_); ++i) {
      const Activity& work = work_[i];
      Dependencies& after = graph_.operations[i].after;
      after[0] = std::exchange(last_of_stream[work.stream], i);
      after[1] = last_ended(engine_of(work), work.start, i);
      const double ready = std::max(end_of(after), calls_[work.call].start);
      for (int engine = 0; engine < 3; ++engine) {
        const int other = last_ended(engine, work.start, i);
        const bool is_same_graph = other != none && work_[other].call == work.call;
        const bool was_awaited = work.start > ready + clock_skew && end_of(other) > work.start - clock_skew;
        if ((is_same_graph || was_awaited) && end_of(other) > std::max(ready, end_of(after[2]))) {
          after[2] = other;
        }
      }
    }
  }

  /// Whether an operation's delays are unknown: it was not traced, tracing held it up, or what it followed
  /// was left out.
  bool is_estimated(int operation, int last_break) const {
    const int before = graph_.operations[operation].after[0];
    return work_[operation].is_counted || is_contended_[work_[operation].call] ||
           (before != none && (work_[before].call < last_break || work_[before].is_counted));
  }

  /// Of an operation's two delays, only the one that held it up shows. The other is taken to be typical.
  void time_operations() {
    TypicalDelays latencies;
    TypicalDelays gaps;
    for (int i = 0; i < std::ssize(work_); ++i) {
      const ApiCall& call = calls_[work_[i].call];
      const double ready = end_of(graph_.operations[i].after);
      if (!work_[i].is_counted && ready < call.start && !is_contended_[work_[i].call]) {
        latencies.add(call.site, work_[i].start - call.start);
      } else if (!work_[i].is_counted && ready > call.end + default_latency) {
        gaps.add(call.site, work_[i].start - ready);
      }
    }
    for (int i = 0, call = 0, last_break = 0; i < std::ssize(work_); ++i) {
      for (; call <= work_[i].call; ++call) {
        last_break = calls_[call].follows_break ? call : last_break;
      }
      const ApiCall& issuer = calls_[work_[i].call];
      OperationNode& node = graph_.operations[i];
      const double latency = work_[i].start - issuer.start;
      const double gap = work_[i].start - end_of(node.after);
      node.latency = std::min(latencies.of(issuer.site, default_latency), std::max(latency, -clock_skew));
      node.gap = std::min(gaps.of(issuer.site, default_gap), gap);
      if (!is_estimated(i, last_break)) {
        const bool was_queued = gap - node.gap < latency - node.latency;
        (was_queued ? node.gap : node.latency) = was_queued ? gap : latency;
      }
      node.duration = work_[i].seconds();
      remove_tracing_cost(work_[i], node);
      node.fault_seconds = std::min(node.duration - least_seconds(work_[i], node),
                                    faults_.within(work_[i].start, work_[i].end));
    }
  }

  /// The part of an operation that no page fault explains.
  double least_seconds(const Activity& work, const OperationNode& node) const {
    const double counted = work.kind == WorkKind::kernel ? recording_.kernels[work.name].counters.seconds : 0;
    return std::min(node.duration, std::max(counted, default_gap));
  }

  void remove_tracing_cost(const Activity& work, OperationNode& node) const {
    const TracingCost& cost = recording_.tracing_cost;
    const double from_gap = std::clamp(node.gap, 0.0, cost.kernel);
    const double from_duration =
        work.kind == WorkKind::kernel ? std::min(cost.kernel - from_gap, node.duration / 2) : 0;
    node.gap -= from_gap;
    node.duration -= from_duration;
    node.latency -=
        std::clamp(cost.round_trip - cost.call - from_duration, 0.0, std::max(0.0, node.latency / 2));
  }

  /// Whether a copy, or a graph that ends with one, returns only when its work is done, or nearly so.
  bool blocks_on_its_work(int index) const {
    const ApiCall& call = calls_[index];
    const CallNode& node = graph_.calls[index];
    if (!node.has_work()) {
      return false;
    }
    const Activity& work = work_[node.end_operation - 1];
    if (call.kind == CallKind::launch) {
      return work.kind == WorkKind::download && call.end > work.end && work.is_pageable;
    }
    if (engine_of(work) == 0 || call.end + clock_skew < work.start) {
      return false;
    }
    return work.is_pageable ? work.kind == WorkKind::download || work.size > buffered_upload_bytes
                            : call.kind == CallKind::copy;
  }

  Dependencies awaited_by(int index) const {
    const ApiCall& call = calls_[index];
    const int limit = graph_.calls[index].end_operation;
    if (blocks_on_its_work(index)) {
      return {limit - 1, none, none};
    }
    if (call.kind != CallKind::wait && call.kind != CallKind::free) {
      return no_dependencies;
    }
    // Only the thread's own work may seem to end after its wait does.
    Dependencies awaited = no_dependencies;
    for (int engine = 0; engine < 3; ++engine) {
      const int last = last_ended(engine, call.end + clock_skew, limit);
      const bool is_own = last != none && calls_[work_[last].call].thread == call.thread;
      awaited[engine] = is_own ? last : last_ended(engine, call.end, limit);
    }
    return awaited;
  }

  bool has_deep_queue(int index) const {
    std::ptrdiff_t ended = 0;
    for (int engine = 0; engine < 3; ++engine) {
      ended += ended_by(engine, calls_[index].start) - by_end_[engine].begin();
    }
    return graph_.calls[index].first_operation - ended >= deep_queue;
  }

  void time_calls() {
    const TracingCost& cost = recording_.tracing_cost;
    TypicalDelays unhindered;
    std::vector<int> hindered;
    for (int i = 0; i < std::ssize(calls_); ++i) {
      CallNode& node = graph_.calls[i];
      node.awaited = awaited_by(i);
      node.duration = calls_[i].end - std::max(calls_[i].start, end_of(node.awaited));
      const double tracing = node.has_work() && node.awaited == no_dependencies ? cost.launch : cost.call;
      node.duration -= std::clamp(0.75 * node.duration, 0.0, tracing);
      // A launch with no work was still queued when the program was stopped.
      const bool is_unfinished = calls_[i].kind == CallKind::launch && !node.has_work();
      if (node.awaited == no_dependencies && calls_[i].kind != CallKind::allocate &&
          (is_unfinished || is_contended_[i] || has_deep_queue(i))) {
        hindered.push_back(i);
      } else {
        unhindered.add(calls_[i].site, node.duration);
      }
    }
    for (const int i : hindered) {
      double& duration = graph_.calls[i].duration;
      duration = std::min(duration, unhindered.of(calls_[i].site, default_latency));
    }
  }

  const std::vector<ApiCall>& calls_;
  const std::vector<Activity>& work_;
  const Recording& recording_;
  FaultTime faults_;
  std::array<std::vector<int>, 3> by_end_;  ///< Each engine's operations, in order of their ends.
  std::vector<bool> is_contended_;          ///< By call.
  DependencyGraph graph_;
};

}  // namespace

DependencyGraph build_graph(const Recording& recording) {
  return GraphBuilder(recording).build();
}

}  // namespace warpglass::lab::profiler
