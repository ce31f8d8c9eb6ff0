#include "compute/lab/profile/analysis/frames.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace warpglass::lab::profiler {
namespace {

constexpr std::size_t min_frames = 3;

/// Something that happens fewer times than this, such as saving a snapshot, makes a frame only if nothing
/// commoner does.
constexpr std::size_t many_frames = 12;

/// A main loop holds at least this share of the GPU's work, by time or by count.
constexpr double min_coverage = 0.6;

/// The calls that have one site and one kernel.
struct Recurrence {
  std::vector<int> calls;
  bool has_work = false;
};

class FrameFinder {
 public:
  FrameFinder(const Recording& recording, const DependencyGraph& graph) : graph_(graph) {
    std::map<std::pair<int, int>, std::size_t> indices;
    for (int i = 0; i < std::ssize(graph.calls); ++i) {
      const CallNode& call = graph.calls[i];
      // A graph's first kernel may differ from one launch to the next.
      const bool is_single = call.end_operation == call.first_operation + 1;
      const int work = is_single ? recording.work[call.first_operation].name : (call.has_work() ? -2 : none);
      const std::size_t index =
          indices.try_emplace({recording.sites[recording.calls[i].site].group, work}, indices.size())
              .first->second;
      recurrences_.resize(indices.size());
      recurrences_[index].calls.push_back(i);
      recurrences_[index].has_work = call.has_work();
      recurrence_of_.push_back(index);
    }
    // Each call's work counts with its usual time, so that a slow first frame weighs no more than another.
    std::vector<double> usual;
    for (const Recurrence& each : recurrences_) {
      std::vector<double> times;
      for (const int call : each.calls) {
        times.push_back(0);
        for (int i = graph.calls[call].first_operation; i < graph.calls[call].end_operation; ++i) {
          times.back() += graph.operations[i].duration;
        }
      }
      usual.push_back(percentile(std::move(times), 0.5));
    }
    for (const std::size_t index : recurrence_of_) {
      work_before_.push_back(work_before_.back() + usual[index]);
    }
  }

  /// The rarest call that recurs throughout the GPU's work, or null.
  const Recurrence* find_marker() const {
    double best = 0;
    for (const Recurrence& each : recurrences_) {
      best = std::max(best, coverage(each));
    }
    const auto rank = [](const Recurrence& each) {
      const auto count = static_cast<std::ptrdiff_t>(each.calls.size());
      return std::pair(each.calls.size() < many_frames, each.calls.size() < many_frames ? -count : count);
    };
    const Recurrence* marker = nullptr;
    for (const Recurrence& each : recurrences_) {
      if (best > 0 && coverage(each) >= 0.9 * best && (marker == nullptr || rank(each) < rank(*marker))) {
        marker = &each;
      }
    }
    return marker;
  }

  /// Cuts the calls into frames, each of which holds one of the marker's.
  std::vector<int> cut(const Recurrence& marker) const {
    const std::vector<int>& marks = marker.calls;
    const int period = (marks.back() - marks.front()) / static_cast<int>(marks.size() - 1);
    const auto is_in_loop = [&](int call) {
      if (call < 0 || call >= std::ssize(recurrence_of_)) {
        return false;
      }
      const std::vector<int>& others = recurrences_[recurrence_of_[call]].calls;
      const auto inside = std::upper_bound(others.begin(), others.end(), marks.back()) -
                          std::lower_bound(others.begin(), others.end(), marks.front());
      return 2 * inside >= std::ssize(marks) - 1;
    };
    int lead = 0;
    while (lead + 1 < period && is_in_loop(marks.front() - lead - 1)) {
      ++lead;
    }
    int end = marks.back() + 1;
    while (end < marks.back() - lead + period && is_in_loop(end)) {
      ++end;
    }
    std::vector<int> starts{marks.front() - lead};
    for (std::size_t i = 1; i < marks.size(); ++i) {
      starts.push_back(std::max(marks[i] - lead, marks[i - 1] + 1));
    }
    starts.push_back(end);
    return starts;
  }

 private:
  /// The share of the GPU's work that lies between a call's first and last, with one more period. It is 0 for
  /// what is no main loop.
  double coverage(const Recurrence& each) const {
    if (!each.has_work || each.calls.size() < min_frames) {
      return 0;
    }
    const int first = graph_.calls[each.calls.front()].first_operation;
    const int last = graph_.calls[each.calls.back()].first_operation;
    const double by_time = (work_before_[each.calls.back()] - work_before_[each.calls.front()]) /
                           std::max(work_before_.back(), 1e-12);
    const double by_count = static_cast<double>(last - first) / static_cast<double>(graph_.operations.size());
    const auto count = static_cast<double>(each.calls.size());
    const auto whole = [&](double share) { return std::min(1.0, share * count / (count - 1)); };
    return whole(std::max(by_time, by_count)) >= min_coverage ? (3 * whole(by_time) + whole(by_count)) / 4
                                                              : 0;
  }

  const DependencyGraph& graph_;
  std::vector<Recurrence> recurrences_;
  std::vector<std::size_t> recurrence_of_;  ///< By call.
  std::vector<double> work_before_{0};      ///< The seconds of all the work before each call.
};

/// Drops the slow frames at the start, which load kernels and fill caches.
void drop_warm_up(std::vector<int>& starts, const Schedule& schedule) {
  std::vector<double> times;
  for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
    times.push_back(schedule.boundaries[starts[i + 1]] -
                    std::max(schedule.boundaries[starts[i]], i == 0 ? schedule.call_starts[starts[0]] : 0));
  }
  const double slow = 2 * percentile({times.begin() + 1, times.end()}, 0.9);
  const auto early = static_cast<std::ptrdiff_t>(std::clamp<std::size_t>(times.size() / 5, 1, 5));
  const auto last_slow =
      std::find_if(times.rend() - early, times.rend(), [&](double time) { return time > slow; });
  starts.erase(starts.begin(), starts.begin() + (times.rend() - last_slow));
}

}  // namespace

std::vector<int> find_frames(const Recording& recording, const DependencyGraph& graph,
                             const Schedule& schedule) {
  if (graph.operations.empty()) {
    return {};
  }
  const FrameFinder finder(recording, graph);
  const Recurrence* marker = finder.find_marker();
  if (marker == nullptr) {
    return {graph.operations.front().call, graph.operations.back().call + 1};
  }
  std::vector<int> starts = finder.cut(*marker);
  drop_warm_up(starts, schedule);
  return starts;
}

}  // namespace warpglass::lab::profiler
