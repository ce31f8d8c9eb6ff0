#include "compute/lab/profile/analysis/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

#include "compute/core/text.hpp"
#include "compute/lab/profile/analysis/kernel_stages.hpp"
#include "compute/lab/profile/analysis/rules.hpp"
#include "compute/lab/profile/analysis/timeline_builder.hpp"

namespace warpglass::lab::profiler {
namespace {

/// A cure that saves less than this share of the time is not reported.
constexpr double worthwhile = 0.08;

/// The recorder's own time before a call is a pause for counters from this many seconds.
constexpr double shortest_pause = 0.002;

const char* category_of(const ApiCall& call) {
  constexpr std::array names{"other calls", "launching",  "copies",    "copies",
                             "waiting",     "allocation", "allocation"};
  return names.at(static_cast<std::size_t>(call.kind));
}

std::vector<PathShare> account(const SteadyPart& steady) {
  std::map<std::string_view, double> seconds;
  const auto split = [&](const char* name, double on_path, double faulting) {
    seconds["page faults"] += std::min(on_path, faulting);
    seconds[name] += on_path - std::min(on_path, faulting);
  };
  for (int i = 0; i < steady.end(); ++i) {
    split("the host", steady.path.gaps[i], steady.graph.calls[i].fault_seconds);
    seconds[category_of(steady.recording.calls[i])] += steady.path.calls[i];
  }
  for (int i = 0; i < steady.end_operation(); ++i) {
    const WorkKind kind = steady.recording.work[i].kind;
    const char* name =
        kind == WorkKind::kernel ? "kernels" : (kind == WorkKind::memset ? "memsets" : "copies");
    split(name, steady.path.operations[i], steady.graph.operations[i].fault_seconds);
    seconds[kind == WorkKind::kernel ? "launching" : name] += steady.path.delays[i];
  }
  std::vector<PathShare> shares;
  for (const auto& [name, part] : seconds) {
    if (part > 0) {
      shares.push_back({std::string(name), steady.scale * part});
    }
  }
  std::sort(shares.begin(), shares.end(),
            [](const PathShare& a, const PathShare& b) { return a.seconds > b.seconds; });
  return shares;
}

std::vector<double> frame_times(const SteadyPart& steady) {
  constexpr std::size_t max_points = 500;
  const std::size_t frames = steady.frame_starts.size() - 1;
  const std::size_t group = (frames + max_points - 1) / max_points;
  const auto time_at = [&](std::size_t frame) {
    return steady.schedule.boundaries[steady.frame_starts[frame]];
  };
  std::vector<double> milliseconds;
  for (std::size_t frame = 0; frame + group <= frames; frame += group) {
    milliseconds.push_back(1e3 * (time_at(frame + group) - time_at(frame)) / static_cast<double>(group));
  }
  return milliseconds;
}

void measure_overhead(const SteadyPart& steady, Profile& profile) {
  const Recording& recording = steady.recording;
  double paused_while_steady = 0;
  double end = recording.calls[steady.end() - 1].end;
  for (int i = 0; i < steady.end_operation(); ++i) {
    const Activity& work = recording.work[i];
    const ApiCall& call = recording.calls[work.call];
    end = std::max(end, work.end);
    if (work.is_counted && call.overhead > shortest_pause) {
      // The pause began with a wait for the GPU's earlier work.
      const double waited =
          std::max(0.0, (i > 0 ? recording.work[i - 1].end : 0) - (call.start - call.overhead));
      const double pause = std::max(0.0, call.overhead - waited - work.seconds());
      profile.counter_seconds += pause;
      paused_while_steady += work.call > steady.first() ? pause : 0;
    }
  }
  double start = recording.calls[steady.first()].start;
  for (int i = 0; i < steady.first_operation(); ++i) {
    start = std::max(start, recording.work[i].end);
  }
  profile.overhead =
      std::max(0.0, (end - start - paused_while_steady) / (steady.scale * steady.seconds()) - 1);
}

/// What a program without findings is told, unless its kernels' limits have said it.
std::string verdict_of(const Profile& profile) {
  if (!profile.verdict.empty()) {
    return profile.verdict + " To gain much, it must do less work.";
  }
  const PathShare& largest = profile.critical_path.front();
  const bool has_counters =
      std::any_of(profile.frame.stages.begin(), profile.frame.stages.end(),
                  [](const StageTiming& stage) { return static_cast<bool>(stage.counters); });
  const std::string share = percent_text(largest.seconds / profile.seconds);
  if (largest.name == "kernels" && !has_counters) {
    return fmt::format(
        "Outside its kernels, which take {} of the time, it is at its limit. Judging them needs "
        "hardware counters.",
        share);
  }
  return fmt::format(
      "No cure that Warpglass knows would save {} of its time. The largest part, {}, goes on {}.",
      percent_text(worthwhile), share, largest.name);
}

}  // namespace

std::string place_text(const SourceLocation& place) {
  return fmt::format("{}:{}", std::filesystem::path(place.source).filename().string(), place.line);
}

Profile analyze(const Recording& recording) {
  Profile profile{.command = recording.command,
                  .exit_status = recording.exit_status,
                  .limits = recording.limits,
                  .notes = recording.notes};
  const SteadyPart steady(recording);
  profile.timeline = build_timeline(steady);
  if (steady.frame_starts.empty() || !(steady.seconds() > 0)) {
    profile.start_up_seconds = recording.seconds;
    profile.verdict =
        recording.calls.empty() ? "It made no call of CUDA." : "It finished no kernel or copy on the GPU.";
    return profile;
  }
  profile.start_up_seconds = steady.start_up_seconds;
  profile.seconds = steady.scale * steady.seconds();
  profile.frames = steady.frames() > 1 ? std::round(steady.scale * steady.frames()) : 1;
  profile.critical_path = account(steady);
  profile.frame_milliseconds = frame_times(steady);
  profile.frame.wall_milliseconds = 1e3 * steady.seconds() / steady.frames();
  measure_overhead(steady, profile);

  analyze_kernels(steady, profile);
  find_copy_causes(steady, profile.findings);
  find_call_causes(steady, profile.findings);
  find_host_causes(steady, profile.findings);
  std::erase_if(profile.findings, [](const Finding& finding) { return !(finding.share >= worthwhile); });
  std::stable_sort(profile.findings.begin(), profile.findings.end(),
                   [](const Finding& a, const Finding& b) { return a.seconds > b.seconds; });
  profile.verdict = profile.findings.empty() ? verdict_of(profile) : "";
  if (recording.calls_left_out > 0) {
    profile.notes.push_back(
        fmt::format("The run was long, so its figures are scaled from evenly spaced parts: {} of it.",
                    percent_text(1 / steady.scale)));
  }
  return profile;
}

}  // namespace warpglass::lab::profiler
