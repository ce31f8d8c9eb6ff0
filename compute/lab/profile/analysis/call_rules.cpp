#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "compute/core/text.hpp"
#include "compute/lab/profile/analysis/rules.hpp"

namespace warpglass::lab::profiler {
namespace {

/// A call that is made fewer times than this is not a habit of the program's.
constexpr int min_repeats = 3;
constexpr std::size_t min_launches = 20;

/// The steady calls that pass a test, from sites that make enough of them.
template <class Test>
std::vector<int> repeated_calls(const SteadyPart& steady, const Test& test) {
  std::vector<int> calls;
  std::map<int, int> counts;
  for (int i = steady.first(); i < steady.end(); ++i) {
    if (test(i, steady.recording.calls[i].kind)) {
      calls.push_back(i);
      ++counts[steady.site_of(i).group];
    }
  }
  std::erase_if(calls, [&](int call) { return counts[steady.site_of(call).group] < min_repeats; });
  return calls;
}

double mean_kernel_seconds(const SteadyPart& steady) {
  double seconds = 0;
  double kernels = 0;
  for (int i = steady.first_operation(); i < steady.end_operation(); ++i) {
    if (steady.recording.work[i].kind == WorkKind::kernel) {
      seconds += steady.graph.operations[i].duration;
      kernels += 1;
    }
  }
  return seconds / std::max(1.0, kernels);
}

/// Adds the calls that record and read events, if the waits are for events.
std::vector<int> with_their_events(const SteadyPart& steady, std::vector<int> waits) {
  const auto calls = [&](int call, const char* function) {
    return steady.site_of(call).callee.ends_with(function);
  };
  if (std::any_of(waits.begin(), waits.end(), [&](int call) { return calls(call, "EventSynchronize"); })) {
    for (int i = steady.first(); i < steady.end(); ++i) {
      if (calls(i, "EventRecord") || calls(i, "EventElapsedTime")) {
        waits.push_back(i);
      }
    }
  }
  return waits;
}

void find_waits(const SteadyPart& steady, std::vector<Finding>& findings) {
  // A wait is needed if the host then reads a download, or managed memory.
  const auto& faults = steady.recording.faults;
  const bool reads_managed = std::count_if(faults.begin(), faults.end(), [](const Activity& fault) {
                               return fault.kind == WorkKind::cpu_faults;
                             }) > steady.frames() / 2;
  bool is_downloading = false;
  bool reads_back = false;
  const std::vector<int> calls = repeated_calls(steady, [&](int call, CallKind kind) {
    if (kind == CallKind::wait) {
      return !std::exchange(is_downloading, false) && !reads_managed;
    }
    const Activity* work = steady.work_of(call);
    if (work == nullptr || work->kind != WorkKind::download) {
      const bool graph_blocks =
          kind == CallKind::launch && steady.graph.calls[call].awaited != no_dependencies;
      reads_back |= graph_blocks;
      return graph_blocks;
    }
    const bool is_small = work->size < small_copy_bytes;
    is_downloading |= !is_small && kind == CallKind::async_copy;
    reads_back |= is_small;
    return is_small && !continues_small_copies(steady, call);
  });
  if (calls.empty()) {
    return;
  }
  const double saved = steady.saving_without(with_their_events(steady, calls));
  // A read-back and the wait for it are one stop.
  double stops = 0;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    stops += i == 0 || calls[i] != calls[i - 1] + 1 ? 1 : 0;
  }
  findings.push_back(steady.finding(
      "waits",
      fmt::format(
          "The host waits for the GPU {}, in {}, and each time the GPU then idles for {}. A kernel takes {}.",
          steady.how_often(stops), steady.callees(calls), with_prefix(saved / stops, "s"),
          with_prefix(mean_kernel_seconds(steady), "s")),
      reads_back ? "Keep the value on the GPU, and read it back only now and then"
                 : "A stream keeps its own order, so wait only where the host needs a result",
      saved, calls));
}

void find_allocation(const SteadyPart& steady, std::vector<Finding>& findings) {
  const std::vector<int> calls = repeated_calls(steady, [](int /*call*/, CallKind kind) {
    return kind == CallKind::allocate || kind == CallKind::free;
  });
  if (calls.empty()) {
    return;
  }
  double bytes = 0;
  for (const int call : calls) {
    bytes += steady.recording.calls[call].bytes;
  }
  const double saved = steady.saving_without(calls);
  findings.push_back(steady.finding(
      "allocation",
      fmt::format("Allocation takes {}: the program calls {} {}, for {}, and freeing waits for the GPU.",
                  percent_text(steady.share_of(calls)), steady.callees(calls),
                  steady.how_often(static_cast<double>(calls.size())),
                  with_prefix(bytes / steady.frames(), "B")),
      "Allocate once before the loop and reuse the memory, or use cudaMallocAsync's pool", saved, calls));
}

void find_launches(const SteadyPart& steady, std::vector<Finding>& findings) {
  const std::vector<int> calls = repeated_calls(steady, [&](int call, CallKind kind) {
    const Activity* work = steady.work_of(call);
    return work != nullptr && (kind == CallKind::launch || work->kind == WorkKind::device_copy);
  });
  if (calls.size() < min_launches) {
    return;
  }
  // A graph takes away the calls, the host's short work between them, and the gaps between the kernels.
  const std::vector<bool> is_host_work = follows_host_work(steady);
  const double saved = steady.saving([&](DependencyGraph& graph) {
    for (int i = steady.first(); i < steady.end(); ++i) {
      CallNode& call = graph.calls[i];
      call.gap = is_host_work[i] ? call.gap : call.fault_seconds;
      if (std::binary_search(calls.begin(), calls.end(), i)) {
        call.duration = 0;
        graph.operations_of(i).front().gap = 0;
      }
    }
  });
  double host_seconds = 0;
  for (const int call : calls) {
    host_seconds +=
        steady.graph.calls[call].duration + (is_host_work[call] ? 0 : steady.graph.calls[call].gap);
  }
  const auto count = static_cast<double>(calls.size());
  findings.push_back(steady.finding(
      "launches",
      fmt::format(
          "Kernels are too short for their launches: the program launches {}, the host spends {} on each, "
          "and a kernel takes {}.",
          steady.how_often(count), with_prefix(host_seconds / count, "s"),
          with_prefix(mean_kernel_seconds(steady), "s")),
      "Capture many of them in one CUDA graph, or fuse them into fewer kernels", saved, calls));
}

}  // namespace

void find_call_causes(const SteadyPart& steady, std::vector<Finding>& findings) {
  find_waits(steady, findings);
  find_allocation(steady, findings);
  find_launches(steady, findings);
}

}  // namespace warpglass::lab::profiler
