#include "compute/lab/profile/record/assembly.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "compute/lab/kernel/symbol_names.hpp"
#include "compute/lab/profile/record/symbolizer.hpp"

namespace warpglass::lab::profiler {
namespace {

/// The index of a key's item, which `make` gives the first time.
template <class Key, class Item, class Make>
int index_of(std::map<Key, int>& indices, const Key& key, std::vector<Item>& items, const Make& make) {
  const auto [entry, is_new] = indices.try_emplace(key, items.size());
  if (is_new) {
    items.push_back(make());
  }
  return entry->second;
}

class Assembly {
 public:
  Assembly(const std::vector<ProcessTables>& processes, std::int64_t origin, Recording& into)
      : processes_(processes), origin_(origin), into_(into) {}

  void add_calls(std::vector<FromProcess<recorder::Call>>& calls, bool follows_break) {
    std::stable_sort(calls.begin(), calls.end(),
                     [](const auto& a, const auto& b) { return a.start < b.start; });
    for (const auto& call : calls) {
      calls_by_correlation_[correlation_key(call.process, call.correlation)] =
          static_cast<int>(into_.calls.size());
      into_.calls.push_back({.start = seconds(call.start),
                             .end = seconds(call.end),
                             .overhead = 1e-9 * static_cast<double>(call.overhead),
                             .bytes = static_cast<double>(call.bytes),
                             .host_address = call.host_address,
                             .host_hash = call.host_hash,
                             .thread = thread(call.process, call.thread),
                             .site = site(call),
                             .kind = call.kind,
                             .follows_break = std::exchange(follows_break, false)});
    }
  }

  void add_work(const FromProcess<recorder::Work>& work) {
    Activity activity{.start = seconds(work.start),
                      .end = seconds(work.end),
                      .size = static_cast<double>(work.size),
                      .call = call_of(work.process, work.correlation),
                      .kind = work.kind,
                      .is_pageable = work.is_pageable};
    if (work.kind == WorkKind::range) {
      const std::string& name = processes_[work.process].text(work.name);
      activity.name = index_of(range_names_, name, into_.range_names, [&] { return name; });
      activity.stream = thread(work.process, work.stream);
      into_.ranges.push_back(activity);
    } else if (work.kind > WorkKind::memset) {
      into_.faults.push_back(activity);
    } else if (activity.call != none) {
      activity.name = work.kind == WorkKind::kernel ? kernel(work.process, work.name) : 0;
      activity.stream = stream(work.process, work.device, work.stream);
      into_.work.push_back(activity);
    }
  }

  void add_sample(const FromProcess<recorder::Sample>& sample) {
    const ProcessTables& process = processes_[sample.process];
    const SiteKey key{sample.process, sample.stack, sample.script_file, sample.script_line + 1};
    const int site = index_of(sites_, key, into_.sites, [&] {
      CallSite found = symbolizer_.sample_site(stack(process, sample.stack), sample.is_blocked);
      if (found.lines.empty() && sample.script_file != 0) {
        found = {.lines = {{process.text(sample.script_file), static_cast<int>(sample.script_line)}}};
      }
      return found;
    });
    into_.samples.push_back(
        {seconds(sample.time), site, sample.is_blocked, thread(sample.process, sample.thread)});
  }

  /// A counted launch was not traced. It gets the stream and the time of a later launch like it, or else the
  /// counted time.
  void add_counted_launch(int process, const recorder::CountedLaunch& launch) {
    Activity activity{.start = seconds(launch.end) - launch.counters.seconds,
                      .end = seconds(launch.end),
                      .size = static_cast<double>(launch.blocks),
                      .call = call_of(process, launch.correlation),
                      .is_counted = true};
    if (activity.call == none) {
      return;
    }
    activity.name = kernel(process, launch.kernel);
    const auto like = std::find_if(into_.work.rbegin(), into_.work.rend(), [&](const Activity& other) {
      return other.kind == WorkKind::kernel && other.name == activity.name && other.size == activity.size;
    });
    activity.stream = like != into_.work.rend() ? like->stream : first_stream(process);
    activity.start = like != into_.work.rend() ? activity.end - like->seconds() : activity.start;
    into_.work.push_back(activity);
  }

 private:
  /// A process, a stack, and either a function's name and 0, or a script's file and a number above 0.
  using SiteKey = std::tuple<int, std::uint32_t, std::uint32_t, std::uint32_t>;

  static std::uint64_t correlation_key(int process, std::uint32_t correlation) {
    return static_cast<std::uint64_t>(process) << 32 | correlation;
  }

  static std::vector<ModuleAddress> stack(const ProcessTables& process, std::uint32_t number) {
    std::vector<ModuleAddress> frames;
    for (const recorder::StackFrame& frame : process.stacks[number < process.stacks.size() ? number : 0]) {
      frames.push_back({process.text(frame.module), frame.address});
    }
    return frames;
  }

  /// The lines of Python that led to a stack, commonest first.
  static std::vector<SourceLocation> script_lines(const ProcessTables& process, std::uint32_t stack) {
    std::multimap<double, SourceLocation, std::greater<>> by_visits;
    if (const auto found = process.script_lines.find(stack); found != process.script_lines.end()) {
      for (const auto& [place, visits] : found->second) {
        by_visits.insert({visits, {process.text(place.first), static_cast<int>(place.second)}});
      }
    }
    std::vector<SourceLocation> lines;
    for (const auto& [visits, place] : by_visits) {
      if (4 * visits > by_visits.begin()->first) {
        lines.push_back(place);
      }
    }
    return lines;
  }

  double seconds(std::int64_t time) const { return 1e-9 * static_cast<double>(time - origin_); }

  int call_of(int process, std::uint32_t correlation) const {
    const auto found = calls_by_correlation_.find(correlation_key(process, correlation));
    return found != calls_by_correlation_.end() ? found->second : none;
  }

  int thread(int process, std::uint32_t id) {
    return index_of(threads_, std::pair(process, id), into_.threads,
                    [&] { return RecordedThread{processes_[process].id, static_cast<int>(id)}; });
  }

  int stream(int process, int device, std::uint32_t id) {
    return index_of(streams_, std::tuple(process, device, id), into_.streams,
                    [&] { return RecordedStream{processes_[process].id, device, static_cast<int>(id)}; });
  }

  int first_stream(int process) {
    const auto found = streams_.lower_bound({process, 0, 0});
    return found != streams_.end() && std::get<0>(found->first) == process ? found->second
                                                                           : stream(process, 0, 0);
  }

  int site(const FromProcess<recorder::Call>& call) {
    return index_of(sites_, SiteKey{call.process, call.stack, call.name, 0}, into_.sites, [&] {
      const ProcessTables& process = processes_[call.process];
      CallSite found = symbolizer_.call_site(stack(process, call.stack), process.text(call.name));
      found.lines = found.lines.empty() ? script_lines(process, call.stack) : found.lines;
      return found;
    });
  }

  RecordedKernel describe(const ProcessTables& process, const recorder::Kernel& kernel) const {
    RecordedKernel described{short_name(process.text(kernel.symbol)),
                             {.block_threads = kernel.block_threads,
                              .registers = kernel.registers,
                              .local_bytes = kernel.local_bytes,
                              .shared_bytes = kernel.shared_bytes}};
    // Several processes may run the same kernel.
    for (const ProcessTables& other : processes_) {
      for (const recorder::CountedLaunch& launch : other.counted_launches) {
        const recorder::Kernel& counted = other.kernels[launch.kernel];
        if (counted.block_threads == kernel.block_threads &&
            other.text(counted.symbol) == process.text(kernel.symbol)) {
          described.counters = launch.counters;
          described.facts.blocks = static_cast<double>(launch.blocks);
        }
      }
    }
    for (const recorder::KernelLine& line : process.kernel_lines) {
      if (line.symbol == kernel.symbol) {
        described.lines.push_back({{process.text(line.file), static_cast<int>(line.line)}, line.counters});
      }
    }
    std::stable_partition(described.lines.begin(), described.lines.end(),
                          [](const KernelLine& line) { return line.counters.warp_instructions == 0; });
    return described;
  }

  int kernel(int process, std::size_t number) {
    const auto [entry, is_new] = kernel_numbers_.try_emplace({process, number});
    if (is_new) {
      const ProcessTables& tables = processes_[process];
      const recorder::Kernel& kernel = tables.kernels[number];
      entry->second = index_of(kernels_, std::pair(tables.text(kernel.symbol), kernel.block_threads),
                               into_.kernels, [&] { return describe(tables, kernel); });
    }
    return entry->second;
  }

  const std::vector<ProcessTables>& processes_;
  std::int64_t origin_;
  Recording& into_;
  Symbolizer symbolizer_;
  std::unordered_map<std::uint64_t, int> calls_by_correlation_;
  std::map<SiteKey, int> sites_;
  std::map<std::pair<int, std::uint32_t>, int> threads_;
  std::map<std::tuple<int, int, std::uint32_t>, int> streams_;
  std::map<std::pair<int, std::size_t>, int> kernel_numbers_;
  std::map<std::pair<std::string, int>, int> kernels_;
  std::map<std::string, int> range_names_;
};

}  // namespace

void assemble(const std::vector<ProcessTables>& processes, EventStore& events, std::int64_t origin,
              Recording& into) {
  Assembly assembly(processes, origin, into);
  auto& blocks = events.blocks();

  // Calls are sorted within each run of consecutive blocks.
  std::vector<FromProcess<recorder::Call>> calls;
  for (auto& [number, block] : blocks) {
    calls.insert(calls.end(), block.calls.begin(), block.calls.end());
    block.calls = decltype(calls)();
    if (!blocks.contains(number + 1)) {
      assembly.add_calls(calls, !into.calls.empty());
      calls.clear();
    }
  }
  for (; !blocks.empty(); blocks.erase(blocks.begin())) {
    for (const auto& work : blocks.begin()->second.work) {
      assembly.add_work(work);
    }
    for (const auto& sample : blocks.begin()->second.samples) {
      assembly.add_sample(sample);
    }
  }
  for (std::size_t process = 0; process < processes.size(); ++process) {
    for (const recorder::CountedLaunch& launch : processes[process].counted_launches) {
      assembly.add_counted_launch(static_cast<int>(process), launch);
    }
  }

  std::sort(into.work.begin(), into.work.end(), [](const Activity& a, const Activity& b) {
    return std::pair(a.call, a.start) < std::pair(b.call, b.start);
  });
  for (std::vector<Activity>* activities : {&into.faults, &into.ranges}) {
    std::sort(activities->begin(), activities->end(),
              [](const Activity& a, const Activity& b) { return a.start < b.start; });
  }
  std::sort(into.samples.begin(), into.samples.end(),
            [](const HostSample& a, const HostSample& b) { return a.time < b.time; });
  into.calls_left_out = events.calls_left_out();
}

}  // namespace warpglass::lab::profiler
