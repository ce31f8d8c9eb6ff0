#pragma once

// What the recorder, inside a profiled process, sends to Warpglass. Times are nanoseconds of CLOCK_MONOTONIC.
// Strings, stacks and kernels are numbered from 1 in the order in which they are sent, and 0 means none.

#include <cstdint>
#include <ctime>

#include "compute/core/timing/counters.hpp"

namespace warpglass::recorder {

/// The variable that names the folder in which each process creates its ring buffer.
inline constexpr const char* folder_variable = "WARPGLASS_RECORDING";
/// The variable that is set if hardware counters are to be read.
inline constexpr const char* counters_variable = "WARPGLASS_RECORDING_COUNTERS";

inline std::int64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

enum class RecordType : std::uint8_t {
  string,  ///< Its characters.
  stack,   ///< Its StackFrames, innermost first.
  note,    ///< The characters of a message for the user.
  script_line,
  kernel,
  call,
  work,
  sample,
  counted_launch,
  kernel_line,
};

struct StackFrame {
  std::uint64_t address = 0;  ///< The address in the ELF file.
  std::uint64_t module = 0;   ///< The string that holds the file's path.
};

/// A line of Python from which a native stack was reached.
struct ScriptLine {
  std::uint32_t stack = 0;
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::uint64_t visit = 0;  ///< How often the stack had been reached by then.
};

/// A kernel with one block size.
struct Kernel {
  std::uint32_t symbol = 0;
  std::int32_t block_threads = 0;
  std::int32_t registers = 0;
  std::int32_t shared_bytes = 0;
  std::int32_t local_bytes = 0;

  auto operator<=>(const Kernel&) const = default;
};

enum class CallKind : std::uint8_t { other, launch, copy, async_copy, wait, allocate, free };

/// A call of CUDA's runtime or driver API.
struct Call {
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::int64_t overhead = 0;  ///< The recorder's own time since this thread's last call ended.
  std::uint64_t bytes = 0;
  std::uint64_t host_address = 0;  ///< The host's side of a copy.
  std::uint32_t host_hash = 0;     ///< A hash of the copied bytes, for some copies.
  std::uint32_t correlation = 0;
  std::uint32_t thread = 0;
  std::uint32_t name = 0;
  std::uint32_t stack = 0;
  CallKind kind = CallKind::other;
};

enum class WorkKind : std::uint8_t {
  kernel,
  upload,
  download,
  device_copy,
  memset,
  gpu_faults,  ///< Page faults in managed memory, as are `cpu_faults`.
  cpu_faults,
  migration,  ///< Pages of managed memory that cross the bus.
  range,      ///< An NVTX range.
};

/// An interval of work on the GPU, or an NVTX range.
struct Work {
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::uint64_t size = 0;  ///< Bytes, a kernel's blocks, or a number of faults.
  std::uint32_t correlation = 0;
  std::uint32_t stream = 0;  ///< A range's thread.
  std::uint32_t name = 0;    ///< A Kernel's number, or a range's string.
  std::uint8_t device = 0;
  WorkKind kind = WorkKind::kernel;
  bool is_pageable = false;
};

/// Where a thread was at a moment outside CUDA.
struct Sample {
  std::int64_t time = 0;
  std::uint32_t thread = 0;
  std::uint32_t stack = 0;
  std::uint32_t script_file = 0;  ///< With `script_line`, its place in Python, for some samples.
  std::uint32_t script_line = 0;
  bool is_blocked = false;
};

/// A launch that was counted instead of traced, with its kernel's hardware counters.
struct CountedLaunch {
  std::int64_t end = 0;
  std::uint32_t correlation = 0;
  std::uint32_t kernel = 0;
  std::uint64_t blocks = 0;
  Counters counters;
};

/// A source line of a kernel, with what one launch executed there. Its first line has no counts.
struct KernelLine {
  std::uint32_t symbol = 0;
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  LineCounters counters;
};

}  // namespace warpglass::recorder
