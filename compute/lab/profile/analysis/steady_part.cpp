#include "compute/lab/profile/analysis/steady_part.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "compute/core/text.hpp"
#include "compute/lab/profile/analysis/frames.hpp"
#include "compute/lab/profile/profile.hpp"

namespace warpglass::lab::profiler {
namespace {

constexpr std::size_t max_places = 4;

/// The sites that matter most among some calls, in the order of their first calls.
std::vector<int> main_sites(const SteadyPart& steady, const std::vector<int>& calls) {
  struct Total {
    int site = 0;
    int first_call = 0;
    double seconds = 0;
  };
  std::map<int, Total> totals;
  for (const int call : calls) {
    const ApiCall& recorded = steady.recording.calls[call];
    Total& total = totals.try_emplace(recorded.site, Total{recorded.site, call}).first->second;
    total.seconds += recorded.end - recorded.start;
  }
  std::vector<Total> ranked;
  ranked.reserve(totals.size());
  for (const auto& [site, total] : totals) {
    ranked.push_back(total);
  }
  std::sort(ranked.begin(), ranked.end(),
            [](const Total& a, const Total& b) { return a.seconds > b.seconds; });
  ranked.resize(std::min(ranked.size(), max_places));
  std::sort(ranked.begin(), ranked.end(),
            [](const Total& a, const Total& b) { return a.first_call < b.first_call; });
  std::vector<int> sites(ranked.size());
  std::transform(ranked.begin(), ranked.end(), sites.begin(), [](const Total& total) { return total.site; });
  return sites;
}

/// Takes out of the steady part each later process's calls up to its first kernel, and returns their seconds.
double remove_later_start_ups(SteadyPart& steady) {
  const Recording& recording = steady.recording;
  std::set<int> started{recording.threads[recording.calls[steady.first()].thread].process};
  double seconds = 0;
  for (int i = steady.first(); i < steady.end(); ++i) {
    const int process = recording.threads[recording.calls[i].thread].process;
    if (started.contains(process)) {
      continue;
    }
    CallNode& call = steady.graph.calls[i];
    seconds += std::exchange(call.gap, 0) + std::exchange(call.duration, 0);
    call.fault_seconds = 0;
    if (call.has_work() && recording.work[call.end_operation - 1].kind == WorkKind::kernel) {
      started.insert(process);
    }
  }
  return seconds;
}

}  // namespace

SteadyPart::SteadyPart(const Recording& recorded)
    : recording(recorded),
      graph(build_graph(recorded)),
      schedule(replay(graph)),
      frame_starts(find_frames(recorded, graph, schedule)) {
  if (frame_starts.empty()) {
    return;
  }
  // Each frame begins with the host's work before its first call. The first frame's belongs to start-up, and
  // a usual one stands in for that after the last frame.
  std::vector<double> gaps;
  for (std::size_t frame = 1; frame + 1 < frame_starts.size(); ++frame) {
    gaps.push_back(graph.calls[frame_starts[frame]].gap);
  }
  CallNode& opening = graph.calls[first()];
  const double usual = percentile(gaps, 0.5);
  start_up_seconds = std::max(schedule.boundaries[first()], schedule.call_starts[first()]);
  start_up_seconds += remove_later_start_ups(*this);
  opening.gap = usual;
  opening.fault_seconds = std::min(opening.fault_seconds, usual);
  schedule = replay(graph);
  path = critical_path(graph, schedule, first(), end());
  scale = 1 + recording.calls_left_out / (end() - first());
}

const Activity* SteadyPart::work_of(int call) const {
  const CallNode& node = graph.calls[call];
  return node.end_operation == node.first_operation + 1 ? &recording.work[node.first_operation] : nullptr;
}

double SteadyPart::saving(const std::function<void(DependencyGraph&)>& change) const {
  DependencyGraph changed = graph;
  change(changed);
  return schedule.boundaries[end()] - replay(changed).boundaries[end()];
}

double SteadyPart::saving_without(const std::vector<int>& calls) const {
  return saving([&](DependencyGraph& changed) {
    for (const int call : calls) {
      if (recording.calls[call].kind == CallKind::launch) {
        changed.calls[call].awaited = no_dependencies;
        changed.calls[call].duration = recording.limits.launch_seconds;
        continue;
      }
      changed.remove(call);
      // A launch after a long call is slow only because that call emptied the host's caches.
      if (const int next = call + 1;
          next < end() && recording.calls[next].kind == CallKind::launch && work_of(next) != nullptr) {
        changed.calls[next].duration =
            std::min(changed.calls[next].duration, recording.limits.launch_seconds);
      }
    }
  });
}

double SteadyPart::share_of(const std::vector<int>& calls) const {
  double sum = 0;
  for (const int call : calls) {
    sum += path.calls[call];
    for (int i = graph.calls[call].first_operation; i < graph.calls[call].end_operation; ++i) {
      sum += path.delays[i] + path.operations[i];
    }
  }
  return sum / seconds();
}

std::string SteadyPart::how_often(double count) const {
  const double each = count / frames();
  if (each < 0.75) {
    return fmt::format("once in {:.0f} frames", 1 / each);
  }
  const double times = std::round(each);
  return fmt::format("{} {}", times == 1 ? "once" : (times == 2 ? "twice" : count_text(times) + " times"),
                     per_frame());
}

Finding SteadyPart::finding(const char* rule, std::string text, std::string cure, double saved,
                            const std::vector<int>& calls) const {
  // The replay cannot tell gains apart beyond a thousandfold.
  const double gain = seconds() / std::max(seconds() - saved, 1e-3 * seconds());
  Finding found{rule, std::move(text), saved / seconds(), gain, scale * saved, std::move(cure)};
  const auto lacks_lines = [&](int call) { return site_of(call).lines.empty(); };
  std::vector<int> with_lines = calls;
  std::erase_if(with_lines, lacks_lines);
  for (const int site : main_sites(*this, 4 * with_lines.size() > calls.size() ? with_lines : calls)) {
    add_place(recording.sites[site], found);
  }
  return found;
}

std::string SteadyPart::callees(const std::vector<int>& calls) const {
  std::vector<std::string> names;
  for (const int site : main_sites(*this, calls)) {
    if (const std::string& name = recording.sites[site].callee;
        std::count(names.begin(), names.end(), name) == 0) {
      names.push_back(name);
    }
  }
  return listed(names);
}

void add_place(const CallSite& site, Finding& finding) {
  const auto add_text = [&](const std::string& text) {
    const bool is_new =
        !text.empty() && (", " + finding.where + ", ").find(", " + text + ", ") == std::string::npos;
    if (is_new) {
      finding.where += (finding.where.empty() ? "" : ", ") + text;
    }
    return is_new;
  };
  if (site.lines.empty()) {
    add_text(site.caller);
  }
  for (const SourceLocation& line : site.lines) {
    if (finding.lines.size() < max_places && add_text(place_text(line))) {
      finding.lines.push_back(line);
    }
  }
}

}  // namespace warpglass::lab::profiler
