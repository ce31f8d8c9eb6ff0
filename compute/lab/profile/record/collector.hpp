#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "compute/lab/profile/record/event_store.hpp"
#include "compute/lab/profile/record/live_meter.hpp"
#include "compute/lab/profile/recording.hpp"

namespace warpglass::lab::profiler {

/// What one process has numbered, and what it has sent once.
struct ProcessTables {
  int id = 0;
  std::vector<std::string> strings{""};
  std::vector<std::vector<recorder::StackFrame>> stacks{{}};
  std::vector<recorder::Kernel> kernels{{}};
  /// The weight of each line of Python, as its file and number, by native stack. Later visits weigh more.
  std::map<std::uint32_t, std::map<std::pair<std::uint32_t, std::uint32_t>, double>> script_lines;
  std::vector<recorder::CountedLaunch> counted_launches;
  std::vector<recorder::KernelLine> kernel_lines;

  const std::string& text(std::uint64_t number) const {
    return strings[number < strings.size() ? number : 0];
  }
};

/// Gathers the records of a program's processes.
class Collector {
 public:
  /// Returns the process's index.
  int add_process(int id);

  /// Takes one record. One that is malformed is ignored, since the program can overwrite its own buffer.
  void add(int process, recorder::RecordType type, std::span<const std::byte> record);

  LiveMeter& live() { return live_; }

  /// Moves the events into a recording, with their source lines. `origin` is the program's start.
  void finish(std::int64_t origin, Recording& into);

 private:
  void add_work(int process, const recorder::Work& work);

  std::vector<ProcessTables> processes_;
  std::vector<std::string> notes_;
  EventStore events_;
  LiveMeter live_;
};

}  // namespace warpglass::lab::profiler
