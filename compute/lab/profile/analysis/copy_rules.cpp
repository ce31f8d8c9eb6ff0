#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "compute/core/text.hpp"
#include "compute/lab/profile/analysis/rules.hpp"

namespace warpglass::lab::profiler {
namespace {

/// No host can read a buffer faster than this many bytes a second.
constexpr double fastest_host_read = 50e9;

const Activity* bus_copy(const SteadyPart& steady, int call) {
  const Activity* work = steady.work_of(call);
  return work != nullptr && crosses_bus(work->kind) ? work : nullptr;
}

/// What the host does with the buffers that one site copies.
struct BufferUse {
  int unchanged = 0;  ///< Uploads of what the GPU already had, or downloads that only go back.
  int changed = 0;
  int round_trips = 0;

  bool is_redundant() const { return unchanged > 10 * changed; }
};

/// Compares each upload with the last copy at its address: by their hashes if they have them, or else by
/// whether the host had time to touch the buffer.
std::map<int, BufferUse> find_buffer_uses(const SteadyPart& steady) {
  struct LastCopy {
    int call = none;
    double host_seconds = 0;
  };
  const std::vector<ApiCall>& calls = steady.recording.calls;
  std::map<int, BufferUse> uses;
  std::unordered_map<std::uint64_t, LastCopy> last_copies;
  double host_seconds = 0;
  for (int i = 0; i < steady.end(); ++i) {
    host_seconds += steady.graph.calls[i].gap;
    const Activity* work = bus_copy(steady, i);
    if (work == nullptr || calls[i].host_address == 0) {
      continue;
    }
    const LastCopy last = std::exchange(last_copies[calls[i].host_address], {i, host_seconds});
    if (last.call == none || work->kind != WorkKind::upload || calls[last.call].bytes != calls[i].bytes) {
      continue;
    }
    const ApiCall& before = calls[last.call];
    const bool is_round_trip = steady.work_of(last.call)->kind == WorkKind::download;
    const bool had_no_time = host_seconds - last.host_seconds < work->size / fastest_host_read;
    const bool has_hashes = before.host_hash != 0 && calls[i].host_hash != 0;
    BufferUse& use = uses[calls[i].site];
    if (has_hashes) {
      ++(before.host_hash == calls[i].host_hash ? use.unchanged : use.changed);
    } else if (is_round_trip && had_no_time && use.changed == 0) {
      ++use.unchanged;
    }
    if (is_round_trip) {
      ++use.round_trips;
      ++uses[before.site].round_trips;
      uses[before.site].unchanged += had_no_time && use.is_redundant() ? 1 : 0;
    }
  }
  return uses;
}

/// The steady part's copies across the bus, by what can be done about them.
struct Copies {
  std::vector<int> redundant;
  std::vector<int> needed;
  std::vector<int> pageable;
  std::vector<int> small;
  std::map<int, BufferUse> uses;

  bool go_both_ways(const SteadyPart& steady, const std::vector<int>& calls) {
    return std::any_of(calls.begin(), calls.end(),
                       [&](int call) { return uses[steady.recording.calls[call].site].round_trips > 0; });
  }
};

Copies sort_copies(const SteadyPart& steady) {
  Copies copies{.uses = find_buffer_uses(steady)};
  for (int i = steady.first(); i < steady.end(); ++i) {
    const Activity* work = bus_copy(steady, i);
    if (work == nullptr) {
      continue;
    }
    if (copies.uses[steady.recording.calls[i].site].is_redundant()) {
      copies.redundant.push_back(i);
    } else if (work->size >= small_copy_bytes) {
      copies.needed.push_back(i);
    } else if (work->kind == WorkKind::upload || continues_small_copies(steady, i)) {
      copies.small.push_back(i);
    }
    if (work->is_pageable && work->size >= small_copy_bytes) {
      copies.pageable.push_back(i);
    }
  }
  return copies;
}

double bytes_of(const SteadyPart& steady, const std::vector<int>& calls, WorkKind kind) {
  double bytes = 0;
  for (const int call : calls) {
    bytes += steady.work_of(call)->kind == kind ? steady.work_of(call)->size : 0;
  }
  return bytes;
}

/// Such as "2.10 MB goes up and 2.10 MB comes back in each frame".
std::string traffic_text(const SteadyPart& steady, const std::vector<int>& calls) {
  const double up = bytes_of(steady, calls, WorkKind::upload) / steady.frames();
  const double down = bytes_of(steady, calls, WorkKind::download) / steady.frames();
  std::vector<std::string> parts;
  if (up > 0) {
    parts.push_back(with_prefix(up, "B") + " goes up");
  }
  if (down > 0) {
    parts.push_back(up == down ? "comes back" : with_prefix(down, "B") + " comes back");
  }
  return listed(parts) + (steady.frames() > 1 ? " in each frame" : "");
}

double pinned_seconds(const Activity& copy, const Limits& limits) {
  return copy.size / (copy.kind == WorkKind::upload ? limits.pinned_upload : limits.pinned_download);
}

/// Makes copies run at the pinned rate, with no staging. An asynchronous one then no longer blocks.
void pin(const SteadyPart& steady, const std::vector<int>& calls, DependencyGraph& graph) {
  const Limits& limits = steady.recording.limits;
  for (const int call : calls) {
    OperationNode& copy = graph.operations_of(call).front();
    copy.duration = pinned_seconds(*steady.work_of(call), limits);
    copy.latency = copy.gap = limits.round_trip_seconds / 2;
    graph.calls[call].duration = limits.round_trip_seconds / 2;
    const bool is_async = steady.recording.calls[call].kind == CallKind::async_copy;
    graph.calls[call].awaited = {is_async ? none : graph.calls[call].first_operation, none, none};
  }
}

Finding redundant_copies(const SteadyPart& steady, Copies& copies) {
  const std::vector<int>& calls = copies.redundant;
  const bool is_round_trip = copies.go_both_ways(steady, calls);
  return steady.finding(
      "transfers",
      fmt::format("Copies take {}: {}, and {}.", percent_text(steady.share_of(calls)),
                  traffic_text(steady, calls),
                  is_round_trip ? "the host does not change it" : "it is the same each time"),
      is_round_trip ? "Keep it on the GPU" : "Upload it once, before the loop", steady.saving_without(calls),
      calls);
}

Finding pageable_copies(const SteadyPart& steady, const std::vector<int>& calls) {
  const double share = steady.share_of(calls);
  const double bytes =
      bytes_of(steady, calls, WorkKind::upload) + bytes_of(steady, calls, WorkKind::download);
  return steady.finding(
      "pageable",
      fmt::format("Copies of pageable memory take {}: {}, at {} where pinned memory reaches {}.",
                  percent_text(share), traffic_text(steady, calls),
                  with_prefix(bytes / std::max(share * steady.seconds(), 1e-9), "B/s"),
                  with_prefix(steady.recording.limits.pinned_download, "B/s")),
      "Allocate the host's buffers once with cudaMallocHost, or pin them with cudaHostRegister",
      steady.saving([&](DependencyGraph& graph) { pin(steady, calls, graph); }), calls);
}

/// Copies that the program may need. Their saving is what remains once they are pinned.
Finding needed_copies(const SteadyPart& steady, Copies& copies) {
  const std::vector<int>& calls = copies.needed;
  std::vector<int> pageable;
  std::set_intersection(calls.begin(), calls.end(), copies.pageable.begin(), copies.pageable.end(),
                        std::back_inserter(pageable));
  const double by_pinning = steady.saving([&](DependencyGraph& graph) { pin(steady, pageable, graph); });
  const double saved = steady.saving_without(calls) - by_pinning;
  const bool is_round_trip = copies.go_both_ways(steady, calls);
  const std::string cost = pageable.empty()
                               ? "Copies take " + percent_text(steady.share_of(calls))
                               : fmt::format("Even pinned, copies would take {} {}",
                                             with_prefix(saved / steady.frames(), "s"), steady.per_frame());
  Finding found = steady.finding(
      "transfers",
      fmt::format("{}: {}{}.", cost, traffic_text(steady, calls),
                  is_round_trip ? ", for the host to work on" : ""),
      is_round_trip
          ? "Move the host's step into a kernel"
          : "Copy only what is needed, draw through OpenGL interop, or overlap the copies on a second stream",
      saved, calls);
  const double pinned = steady.seconds() - by_pinning;
  found.max_gain = pinned / std::max(pinned - saved, 1e-3 * pinned);
  return found;
}

Finding small_copies(const SteadyPart& steady, const std::vector<int>& calls) {
  const auto count = static_cast<double>(calls.size());
  const double bytes =
      bytes_of(steady, calls, WorkKind::upload) + bytes_of(steady, calls, WorkKind::download);
  const auto batch = [&](DependencyGraph& graph) {
    for (const int call : calls) {
      graph.remove(call);
      graph.operations_of(call).front().duration =
          pinned_seconds(*steady.work_of(call), steady.recording.limits);
    }
  };
  return steady.finding(
      "transfers",
      fmt::format("Small copies take {}: {} moves about {}, {}.", percent_text(steady.share_of(calls)),
                  steady.callees(calls), with_prefix(bytes / count, "B"), steady.how_often(count)),
      "Gather them into one copy, or pass the values as a kernel's arguments", steady.saving(batch), calls);
}

void find_graph_copies(const SteadyPart& steady, std::vector<Finding>& findings) {
  std::vector<int> calls;
  std::vector<int> copies;
  double bytes = 0;
  double on_path = 0;
  for (int i = steady.first_operation(); i < steady.end_operation(); ++i) {
    const Activity& work = steady.recording.work[i];
    if (crosses_bus(work.kind) && work.size >= small_copy_bytes && steady.work_of(work.call) == nullptr) {
      calls.push_back(work.call);
      copies.push_back(i);
      bytes += work.size;
      on_path += steady.path.operations[i];
    }
  }
  const auto skip = [&](DependencyGraph& graph) {
    for (const int copy : copies) {
      graph.operations[copy].duration = 0;
    }
  };
  if (!copies.empty()) {
    findings.push_back(steady.finding(
        "transfers",
        fmt::format("Copies within {} take {}: {} crosses the bus {}.", steady.callees(calls),
                    percent_text(on_path / steady.seconds()), with_prefix(bytes / steady.frames(), "B"),
                    steady.per_frame()),
        "Keep on the GPU what the host neither changes nor reads", steady.saving(skip), calls));
  }
}

Finding page_faults(const SteadyPart& steady) {
  const Recording& recording = steady.recording;
  const double from = recording.calls[steady.first()].start;
  const double to =
      std::max(recording.calls[steady.end() - 1].end, recording.work[steady.end_operation() - 1].end);
  std::map<WorkKind, double> sizes;
  for (const Activity& fault : recording.faults) {
    sizes[fault.kind] += fault.start >= from && fault.start <= to ? fault.size : 0;
  }
  std::vector<int> calls;
  const double saved = steady.saving([&](DependencyGraph& graph) {
    for (int i = steady.first(); i < steady.end(); ++i) {
      graph.calls[i].gap -= graph.calls[i].fault_seconds;
      for (OperationNode& operation : graph.operations_of(i)) {
        operation.duration -= operation.fault_seconds;
        if (operation.fault_seconds > 0) {
          calls.push_back(i);
        }
      }
    }
  });
  const auto each = [&](WorkKind kind) { return sizes[kind] / steady.frames(); };
  return steady.finding(
      "transfers",
      fmt::format("Managed memory's page faults take {}: {} migrates {}, after {} faults on the GPU and {} "
                  "on the host.",
                  percent_text(saved / steady.seconds()), with_prefix(each(WorkKind::migration), "B"),
                  steady.per_frame(), count_text(each(WorkKind::gpu_faults)),
                  count_text(each(WorkKind::cpu_faults))),
      "Leave the data to the GPU, or move it in one piece with cudaMemPrefetchAsync",
      saved - sizes[WorkKind::migration] / recording.limits.pinned_upload, calls);
}

}  // namespace

bool continues_small_copies(const SteadyPart& steady, int call) {
  return call > 0 && steady.recording.calls[call - 1].site == steady.recording.calls[call].site;
}

void find_copy_causes(const SteadyPart& steady, std::vector<Finding>& findings) {
  Copies copies = sort_copies(steady);
  if (!copies.redundant.empty()) {
    findings.push_back(redundant_copies(steady, copies));
  }
  if (!copies.pageable.empty()) {
    findings.push_back(pageable_copies(steady, copies.pageable));
  }
  if (!copies.needed.empty()) {
    findings.push_back(needed_copies(steady, copies));
  }
  if (!copies.small.empty()) {
    findings.push_back(small_copies(steady, copies.small));
  }
  find_graph_copies(steady, findings);
  if (!steady.recording.faults.empty()) {
    findings.push_back(page_faults(steady));
  }
}

}  // namespace warpglass::lab::profiler
