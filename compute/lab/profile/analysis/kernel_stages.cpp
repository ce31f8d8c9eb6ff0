#include "compute/lab/profile/analysis/kernel_stages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compute/core/text.hpp"
#include "compute/lab/findings/kernel_rules.hpp"
#include "compute/lab/profile/record/symbolizer.hpp"

namespace warpglass::lab::profiler {
namespace {

/// The kernels that the rules look at have this share of the time, or more.
constexpr double notable_kernel = 0.05;
constexpr std::size_t max_stages = 40;
constexpr std::size_t hot_lines_of_a_kernel = 3;

/// One kernel's launches, or all the copies of one kind.
struct Launches {
  StageTiming stage;
  const RecordedKernel* kernel = nullptr;
  std::vector<int> operations;
};

int resident_blocks(const KernelFacts& kernel, const Limits& limits) {
  constexpr double most_blocks = 32;
  constexpr int register_unit = 8;
  constexpr int reserved_shared_bytes = 1024;
  const double threads = warp * divide_rounding_up(std::max(1, kernel.block_threads), warp);
  const double registers = register_unit * divide_rounding_up(std::max(1, kernel.registers), register_unit);
  return static_cast<int>(std::max(
      1.0, std::min({most_blocks, limits.threads_per_processor / threads,
                     limits.registers_per_processor / (threads * registers),
                     limits.shared_bytes_per_processor / (kernel.shared_bytes + reserved_shared_bytes)})));
}

std::vector<Launches> group_launches(const SteadyPart& steady) {
  const Recording& recording = steady.recording;
  std::map<std::pair<WorkKind, int>, Launches> groups;
  for (int i = steady.first_operation(); i < steady.end_operation(); ++i) {
    const Activity& work = recording.work[i];
    const OperationNode& operation = steady.graph.operations[i];
    Launches& group = groups[{work.kind, work.name}];
    group.operations.push_back(i);
    const double milliseconds = 1e3 * (operation.duration - operation.fault_seconds) / steady.frames();
    group.stage.milliseconds += milliseconds;
    group.stage.launches += 1 / steady.frames();
    if (work.kind == WorkKind::kernel) {
      group.stage.kernel.blocks = std::max(group.stage.kernel.blocks, work.size);
    } else {
      group.stage.bytes += (work.kind == WorkKind::device_copy ? 2 : 1) * work.size / steady.frames();
    }
  }
  std::vector<Launches> ranked;
  for (auto& [key, group] : groups) {
    StageTiming& stage = group.stage;
    stage.name = work_name(key.first);
    stage.crosses_bus = crosses_bus(key.first);
    if (key.first == WorkKind::kernel) {
      group.kernel = &recording.kernels[key.second];
      stage.name = group.kernel->name;
      const double blocks = stage.kernel.blocks;
      stage.kernel = group.kernel->facts;
      stage.kernel.blocks = blocks;
      stage.kernel.resident_blocks = resident_blocks(stage.kernel, recording.limits);
    }
    // A much smaller launch, as in warming up, says nothing of these.
    const auto is_too_small = [&](double blocks) { return blocks > 0 && 4 * blocks < stage.kernel.blocks; };
    if (group.kernel != nullptr && group.kernel->counters && !is_too_small(group.kernel->facts.blocks)) {
      stage.set_counters(group.kernel->counters);
    }
    ranked.push_back(std::move(group));
  }
  std::stable_sort(ranked.begin(), ranked.end(), [](const Launches& a, const Launches& b) {
    return a.stage.milliseconds > b.stage.milliseconds;
  });
  ranked.resize(std::min(ranked.size(), max_stages));
  return ranked;
}

/// A kernel's lines in the user's own files, by what a rule looks for. Without counts, its first line.
std::vector<KernelLine> rank_lines(const RecordedKernel& kernel, const std::string& rule) {
  const auto weight = [&](const KernelLine& line) {
    const LineCounters& counts = line.counters;
    if (rule == "uncoalesced") {
      return counts.sectors - counts.ideal_sectors;
    }
    return counts.warp_instructions - (rule == "divergence" ? counts.thread_instructions / warp : 0);
  };
  std::vector<KernelLine> lines = kernel.lines;
  std::erase_if(lines, [](const KernelLine& line) {
    return line.place.line == 0 || is_system_source(line.place.source);
  });
  std::stable_sort(lines.begin(), lines.end(),
                   [&](const auto& a, const auto& b) { return weight(a) > weight(b); });
  const auto slight = std::find_if(lines.begin(), lines.end(), [&](const KernelLine& line) {
    return weight(line) <= weight(lines.front()) / 4;
  });
  lines.resize(
      std::min({lines.size(), hot_lines_of_a_kernel, std::max<std::size_t>(1, slight - lines.begin())}));
  return lines;
}

void add_hot_lines(const RecordedKernel& kernel, Profile& profile) {
  double all = 0;
  for (const KernelLine& line : kernel.lines) {
    all += line.counters.warp_instructions;
  }
  for (const KernelLine& line : all > 0 ? rank_lines(kernel, "") : std::vector<KernelLine>()) {
    profile.hot_lines.push_back({kernel.name, line.place, line.counters.warp_instructions / all});
  }
}

Finding kernel_finding(const SteadyPart& steady, const Launches& group, const Cause& cause) {
  const double share = std::min(1.0, cause.milliseconds_after / group.stage.milliseconds);
  const double saved = steady.saving([&](DependencyGraph& graph) {
    for (const int i : group.operations) {
      OperationNode& operation = graph.operations[i];
      operation.duration -= (1 - share) * (operation.duration - operation.fault_seconds);
    }
  });
  const bool is_about_launch =
      cause.rule == "little-work" || cause.rule == "idle-threads" || cause.rule == "occupancy";
  const std::vector<KernelLine> lines = rank_lines(*group.kernel, cause.rule);
  std::vector<int> calls;
  for (const int i : is_about_launch || lines.empty() ? group.operations : std::vector<int>()) {
    calls.push_back(steady.graph.operations[i].call);
  }
  const double of_time = std::min(1.0, 1e-3 * group.stage.milliseconds * steady.frames() / steady.seconds());
  Finding finding = steady.finding(
      cause.rule.c_str(),
      fmt::format("“{}”, {} of the time, {}.", group.stage.name, percent_text(of_time), cause.what),
      cause.advice, saved, calls);
  for (const KernelLine& line :
       is_about_launch && !finding.lines.empty() ? std::vector<KernelLine>() : lines) {
    add_place({.lines = {line.place}}, finding);
  }
  finding.where = finding.lines.empty() ? group.stage.name : finding.where;
  return finding;
}

/// Without counters nothing says that a kernel is far from its limits, unless its launch leaves most of the
/// GPU unused.
bool is_certain(const Cause& cause, const Evidence& evidence) {
  const KernelFacts& kernel = evidence.kernel;
  return evidence.stage.counters || cause.rule == "idle-threads" ||
         (cause.rule == "little-work" &&
          kernel.blocks * evidence.warps_in_block() < 4 * evidence.limits.processors);
}

}  // namespace

void analyze_kernels(const SteadyPart& steady, Profile& profile) {
  constexpr double at_limit = 0.75;
  std::vector<std::string> at_limits;
  double lowest = 1;
  for (const Launches& group : group_launches(steady)) {
    profile.frame.stages.push_back(group.stage);
    if (group.kernel == nullptr ||
        1e-3 * group.stage.milliseconds * steady.frames() < notable_kernel * steady.seconds()) {
      continue;
    }
    add_hot_lines(*group.kernel, profile);
    const Evidence evidence(group.stage, steady.recording.limits);
    bool has_flaw = false;
    for (const Cause& cause : kernel_causes(evidence)) {
      const bool is_limit = cause.rule == "bandwidth" || cause.rule == "compute";
      if (cause.advice.empty() || !is_certain(cause, evidence) || (is_limit && has_flaw)) {
        continue;
      }
      has_flaw |= cause.milliseconds_after < 0.8 * group.stage.milliseconds;
      profile.findings.push_back(kernel_finding(steady, group, cause));
    }
    if (!has_flaw && evidence.utilization() >= near_limit) {
      lowest = std::min(lowest, evidence.utilization());
      at_limits.push_back(fmt::format("“{}” runs at {} of {}", group.stage.name,
                                      percent_text(evidence.utilization()),
                                      UnitTimes::name(evidence.busy.busiest())));
    }
  }
  if (!at_limits.empty()) {
    profile.verdict =
        fmt::format("It is {} its limit: {}.", lowest >= at_limit ? "at" : "near", listed(at_limits));
  }
}

}  // namespace warpglass::lab::profiler
