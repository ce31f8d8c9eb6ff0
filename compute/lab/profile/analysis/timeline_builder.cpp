#include "compute/lab/profile/analysis/timeline_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace warpglass::lab::profiler {
namespace {

class TimelineBuilder {
 public:
  /// Adds a slice to the first of a row's tracks that has room. Each row's slices come in order of time.
  void add(int order, const std::string& row, double start, double end, const Timeline::Label& label) {
    constexpr std::size_t max_lanes = 12;
    std::vector<Timeline::Track>& lanes = rows_[{order, row}];
    auto lane = std::find_if(lanes.begin(), lanes.end(), [&](const Timeline::Track& track) {
      return track.slices.back().start + track.slices.back().seconds <= start + 1e-9;
    });
    if (lane == lanes.end() && lanes.size() == max_lanes) {
      return;
    }
    lane = lane != lanes.end() ? lane : lanes.insert(lane, {row});
    const auto [entry, is_new] = labels_.try_emplace(
        std::tuple(label.name, label.category, label.place.source, label.place.line), labels_.size());
    if (is_new) {
      timeline_.labels.push_back(label);
    }
    lane->slices.push_back({start, end - start, entry->second});
  }

  Timeline finish() {
    for (auto& [key, lanes] : rows_) {
      std::move(lanes.begin(), lanes.end(), std::back_inserter(timeline_.tracks));
    }
    return std::move(timeline_);
  }

 private:
  Timeline timeline_;
  std::map<std::pair<int, std::string>, std::vector<Timeline::Track>> rows_;
  std::map<std::tuple<std::string, std::string, std::string, int>, int> labels_;
};

enum RowOrder : std::uint8_t { frames_row, range_rows, thread_rows, stream_rows, fault_rows };

SourceLocation line_of(const CallSite& site) {
  return site.lines.empty() ? SourceLocation{} : site.lines.front();
}

/// Whether the threads belong to more than one process.
bool has_several_processes(const Recording& recording) {
  return std::any_of(recording.threads.begin(), recording.threads.end(), [&](const RecordedThread& thread) {
    return thread.process != recording.threads.front().process;
  });
}

void add_work(const SteadyPart& steady, int first_call, int end_call, TimelineBuilder& builder) {
  const Recording& recording = steady.recording;
  std::vector<Activity> work(recording.work.begin() + steady.graph.calls[first_call].first_operation,
                             recording.work.begin() + steady.graph.calls[end_call - 1].end_operation);
  std::stable_sort(work.begin(), work.end(),
                   [](const Activity& a, const Activity& b) { return a.start < b.start; });
  const bool names_process = has_several_processes(recording);
  for (const Activity& each : work) {
    const RecordedStream& stream = recording.streams[each.stream];
    const bool is_kernel = each.kind == WorkKind::kernel;
    builder.add(stream_rows,
                fmt::format("GPU {}, stream {}{}", stream.device, stream.id,
                            names_process ? fmt::format(" of {}", stream.process) : ""),
                each.start, each.end,
                {is_kernel ? recording.kernels[each.name].name : work_name(each.kind),
                 is_kernel ? "kernel" : "copy", line_of(steady.site_of(each.call))});
  }
}

}  // namespace

Timeline build_timeline(const SteadyPart& steady) {
  const Recording& recording = steady.recording;
  const std::vector<CallNode>& nodes = steady.graph.calls;
  if (nodes.empty()) {
    return {};
  }
  const auto fits = [&](int first, int last, int events) {
    return last - first < events && nodes[last].end_operation - nodes[first].first_operation < events;
  };
  const int steady_first = steady.frame_starts.empty() ? 0 : steady.first();
  int first = steady_first;
  while (first > 0 && fits(first - 1, steady_first, max_timeline_events / 2)) {
    --first;
  }
  int end = steady_first + 1;
  while (end < std::ssize(nodes) && fits(first, end, max_timeline_events) &&
         !recording.calls[end].follows_break) {
    ++end;
  }

  TimelineBuilder builder;
  const auto thread_name = [&](int thread) { return fmt::format("Thread {}", recording.threads[thread].id); };
  for (int i = first; i < end; ++i) {
    const ApiCall& call = recording.calls[i];
    builder.add(thread_rows, thread_name(call.thread), call.start, call.end,
                {steady.site_of(i).callee, call.kind == CallKind::wait ? "wait" : "call",
                 line_of(steady.site_of(i))});
  }
  add_work(steady, first, end, builder);

  const auto start_of = [&](int call) {
    return call < end ? recording.calls[call].start : recording.calls[end - 1].end;
  };
  for (std::size_t i = 1; i < steady.frame_starts.size() && steady.frame_starts[i] <= end; ++i) {
    builder.add(frames_row, "Frames", start_of(steady.frame_starts[i - 1]), start_of(steady.frame_starts[i]),
                {"frame", "frame"});
  }
  int room = max_timeline_events;
  const double until = end < std::ssize(nodes) ? start_of(end) : recording.seconds;
  const auto is_shown = [&](const Activity& each) {
    return (first == 0 || each.end >= start_of(first)) && each.start <= until && --room > 0;
  };
  for (const Activity& range : recording.ranges) {
    if (is_shown(range)) {
      builder.add(range_rows, thread_name(range.stream) + ", NVTX", range.start, range.end,
                  {recording.range_names[range.name], "range"});
    }
  }
  for (const Activity& fault : recording.faults) {
    if (is_shown(fault)) {
      builder.add(fault_rows, "Managed memory", fault.start, fault.end, {work_name(fault.kind), "fault"});
    }
  }
  return builder.finish();
}

}  // namespace warpglass::lab::profiler
