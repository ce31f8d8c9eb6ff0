#pragma once

// What a profiled program did, as plain data. Times are in seconds since it was started.

#include <string>
#include <vector>

#include "compute/core/errors.hpp"
#include "compute/core/timing/limits.hpp"
#include "compute/core/timing/timeline.hpp"
#include "compute/recorder/records.hpp"

namespace warpglass::lab::profiler {

using recorder::CallKind;
using recorder::WorkKind;

inline const char* work_name(WorkKind kind) {
  constexpr std::array names{"kernel",          "upload",          "download",  "device copy", "memset",
                             "GPU page faults", "CPU page faults", "migration", "range"};
  return names.at(static_cast<std::size_t>(kind));
}

inline bool crosses_bus(WorkKind kind) {
  return kind == WorkKind::upload || kind == WorkKind::download;
}

/// The index of nothing.
inline constexpr int none = -1;

/// Where the user's code made a call, or was sampled.
struct CallSite {
  std::string callee;  ///< CUDA's function, or the library function that a sample was in.
  std::string caller;  ///< The user's function.
  /// Empty without debug information. One native stack may be reached from several lines of Python.
  std::vector<SourceLocation> lines;
  int group = 0;  ///< Sites with the same callee and return address share a group.
};

struct ApiCall {
  double start = 0;
  double end = 0;
  double overhead = 0;  ///< The recorder's own time since this thread's last call.
  double bytes = 0;
  std::uint64_t host_address = 0;
  std::uint32_t host_hash = 0;  ///< A hash of the copied bytes, or 0.
  int thread = 0;
  int site = 0;
  CallKind kind = CallKind::other;
  bool follows_break = false;  ///< Whether the calls before it were left out.
};

/// An interval of work on the GPU, a burst of page faults, or an NVTX range.
struct Activity {
  double start = 0;
  double end = 0;
  double size = 0;  ///< Bytes, a kernel's blocks, or a number of faults.
  int call = none;
  int name = 0;    ///< The index of its kernel, or of a range's name.
  int stream = 0;  ///< A range's thread.
  WorkKind kind = WorkKind::kernel;
  bool is_pageable = false;
  bool is_counted = false;  ///< Whether its counters were read, so that its times are estimates.

  double seconds() const { return end - start; }
};

struct HostSample {
  double time = 0;
  int site = 0;
  bool is_blocked = false;
  int thread = 0;
};

struct KernelLine {
  SourceLocation place;
  LineCounters counters;
};

struct RecordedKernel {
  std::string name;
  KernelFacts facts;  ///< Its blocks are those of the launch that was counted.
  Counters counters;
  std::vector<KernelLine> lines;  ///< Its first line, and then those that were counted.
};

struct RecordedThread {
  int process = 0;
  int id = 0;
};

struct RecordedStream {
  int process = 0;
  int device = 0;
  int id = 0;
};

/// The seconds that tracing adds, beyond those that the recorder measures itself.
struct TracingCost {
  double call = 0;        ///< To any call, on the host.
  double launch = 0;      ///< To a launch, on the host.
  double kernel = 0;      ///< To a kernel that follows another, on the GPU.
  double round_trip = 0;  ///< To a launch and a wait for it, in all.
};

struct Recording {
  std::vector<std::string> command;
  double seconds = 0;
  int exit_status = 0;  ///< As a shell gives it: 128 and the number, for a signal.
  std::vector<std::string> notes;
  Limits limits;
  TracingCost tracing_cost;

  std::vector<ApiCall> calls;    ///< In order of their starts.
  std::vector<Activity> work;    ///< Kernels, copies and memsets, in order of their calls.
  std::vector<Activity> faults;  ///< Managed memory's faults and migrations, in order of time.
  std::vector<Activity> ranges;  ///< In order of time, as are the samples.
  std::vector<HostSample> samples;
  double calls_left_out = 0;  ///< A long run is kept as evenly spaced parts.

  std::vector<CallSite> sites;
  std::vector<RecordedKernel> kernels;
  std::vector<std::string> range_names;
  std::vector<RecordedThread> threads;
  std::vector<RecordedStream> streams;
};

}  // namespace warpglass::lab::profiler
