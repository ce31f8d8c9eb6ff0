#include "compute/recorder/kernel_counting.hpp"

#include <cstring>
#include <map>
#include <mutex>
#include <optional>

#include "compute/core/device/cuda_driver.hpp"
#include "compute/core/device/cupti.hpp"
#include "compute/core/device/range_profiler.hpp"
#include "compute/recorder/activities.hpp"
#include "compute/recorder/call_gate.hpp"
#include "compute/recorder/channel.hpp"
#include "compute/recorder/host_buffers.hpp"
#include "compute/recorder/kernel_lines.hpp"
#include "compute/recorder/printing_kernels.hpp"
#include "compute/recorder/sass_profiler.hpp"
#include "compute/recorder/stacks.hpp"

namespace warpglass::recorder {
namespace {

/// The kernels that are counted at their first launch, and all that are counted.
constexpr int max_first_readings = 6;
constexpr int max_readings = 10;

/// A kernel matters from this share of the time since the first one, once it has run for this long.
constexpr double notable_share = 0.08;
constexpr double notable_seconds = 0.005;

/// Counting runs a kernel about twenty times, so a longer launch than this is not counted a second time.
constexpr double longest_launch = 0.25;

struct KernelState {
  enum class Next : std::uint8_t { nothing, counters, lines };

  Next next = Next::nothing;
  int readings = 0;
  Counters counters;
  std::uint64_t counted_blocks = 0;
  double seconds = 0;
  double launches = 0;
  std::uint64_t blocks = 0;  ///< Of its longest launch.
  double longest = 0;
  bool has_run_alone = false;
};

struct Counting {
  std::atomic<bool> is_enabled = false;
  std::atomic<int> captures = 0;
  std::atomic<int> streams = 0;

  /// The kernels that await a reading, which spares other launches the lookup.
  std::atomic<int> awaited = 0;
  std::atomic<int> first_readings_left = 0;

  std::mutex kernels_mutex;
  std::map<std::string, KernelState, std::less<>> kernels;
  int readings = 0;
  std::int64_t first_start = 0;
  std::int64_t paused = 0;
  Work previous;
  KernelState* previous_if_alone = nullptr;

  // The launch that is being counted.
  Launch launch;
  std::int64_t began = 0;
  std::optional<RangeProfiler> range_profiler;
  std::optional<SassProfiler> sass_profiler;
};

Counting& counting() {
  static Counting& instance = *new Counting;
  return instance;
}

thread_local bool is_counting = false;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

void give_up(const std::string& cause) {
  if (counting().is_enabled.exchange(false)) {
    send_note("Hardware counters were not read, because " + cause + ".");
  }
}

void await(KernelState& kernel, KernelState::Next next) {
  counting().awaited += static_cast<int>(next != KernelState::Next::nothing) -
                        static_cast<int>(kernel.next != KernelState::Next::nothing);
  kernel.next = next;
}

/// A kernel that is given pinned memory may be waiting for the host, which counting would deadlock.
bool may_wait_for_host(const Launch& launch) {
  std::size_t offset = 0;
  std::size_t bytes = 0;
  for (std::size_t i = 0;
       launch.parameters != nullptr &&
       (WG_DRIVER(cuKernelGetParamInfo)(reinterpret_cast<CUkernel>(launch.function), i, &offset, &bytes) ==
            CUDA_SUCCESS ||
        WG_DRIVER(cuFuncGetParamInfo)(launch.function, i, &offset, &bytes) == CUDA_SUCCESS);
       ++i) {
    for (std::size_t at = 0; at + sizeof(CUdeviceptr) <= bytes; at += sizeof(CUdeviceptr)) {
      CUdeviceptr word = 0;
      std::memcpy(&word, static_cast<const char*>(launch.parameters[i]) + at, sizeof(word));
      if (memory_type(word) == MemoryType::pinned) {
        return true;
      }
    }
  }
  return false;
}

bool can_replay(const Launch& launch) {
  // This loads a lazily loaded kernel's module, which tells whether it prints.
  CUfunction loaded = nullptr;
  WG_DRIVER(cuKernelGetFunction)(&loaded, reinterpret_cast<CUkernel>(launch.function));
  if (may_print(launch.symbol)) {
    send_note(
        "A kernel that can call printf has no hardware counters, since reading them would repeat its text.");
    return false;
  }
  return std::strstr(launch.symbol, "nccl") == nullptr && !may_wait_for_host(launch);
}

/// A patched kernel may no longer fit the GPU as a cooperative grid or a cluster must.
bool can_count_lines(const Launch& launch) {
  return launch.is_plain && SassProfiler::can_count_in(launch.context);
}

KernelState::Next choose(const Launch& launch) {
  Counting& state = counting();
  const std::lock_guard lock(state.kernels_mutex);
  auto found = state.kernels.find(launch.symbol);
  // With several streams, a kernel that has never run may be one that waits for another.
  if (found == state.kernels.end() && state.first_readings_left > 0 && state.streams < 2) {
    --state.first_readings_left;
    found = state.kernels.try_emplace(launch.symbol).first;
    await(found->second, KernelState::Next::counters);
  }
  if (found == state.kernels.end() || 2 * launch.blocks <= found->second.blocks) {
    return KernelState::Next::nothing;
  }
  KernelState& kernel = found->second;
  const KernelState::Next next = kernel.next;
  await(kernel, KernelState::Next::nothing);
  if (next == KernelState::Next::counters) {
    ++kernel.readings;
    ++state.readings;
  }
  return next;
}

void start(KernelState::Next what, const Launch& launch) {
  WG_DRIVER(cuCtxSynchronize)();
  // A traced launch would get no counts by line, and after a replay its record would never be complete.
  WG_CUPTI(cuptiActivityDisable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  if (what == KernelState::Next::lines) {
    counting().sass_profiler.emplace(launch.context);
    return;
  }
  std::size_t free = 0;
  std::size_t total = 0;
  WG_DRIVER(cuMemGetInfo_v2)(&free, &total);
  if (free < total / 2) {
    throw Unavailable("the GPU has no room for a copy of the memory that is in use");
  }
  counting().range_profiler.emplace(1);
}

/// The runtime launches a CUkernel in a CUfunction's place.
int attribute_of(const Launch& launch, CUfunction_attribute attribute) {
  CUdevice device = 0;
  WG_DRIVER(cuCtxGetDevice)(&device);
  int value = 0;
  if (WG_DRIVER(cuKernelGetAttribute)(&value, attribute, reinterpret_cast<CUkernel>(launch.function),
                                      device) != CUDA_SUCCESS) {
    WG_DRIVER(cuFuncGetAttribute)(&value, attribute, launch.function);
  }
  return value;
}

std::uint32_t number_kernel_of(const Launch& launch) {
  return number_kernel(
      launch.symbol,
      {intern(launch.symbol), launch.block_threads, attribute_of(launch, CU_FUNC_ATTRIBUTE_NUM_REGS),
       attribute_of(launch, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) + launch.dynamic_shared_bytes,
       attribute_of(launch, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)});
}

void finish() {
  Counting& state = counting();
  const Launch& launch = state.launch;
  if (WG_DRIVER(cuCtxSynchronize)() != CUDA_SUCCESS) {
    throw Unavailable("a kernel failed");
  }
  const std::uint32_t number = number_kernel_of(launch);
  std::vector<Counters> read;
  if (state.sass_profiler) {
    send_kernel_lines(launch.symbol, state.sass_profiler->read(launch.symbol));
  } else if (state.range_profiler) {
    read = state.range_profiler->finish();
  }
  const std::lock_guard lock(state.kernels_mutex);
  KernelState& kernel = state.kernels[launch.symbol];
  if (!read.empty()) {
    const bool wants_lines =
        !kernel.counters && read.front().seconds < longest_launch && has_lines(launch.symbol);
    kernel.counters = read.front();
    kernel.counted_blocks = launch.blocks;
    await(kernel, wants_lines ? KernelState::Next::lines : KernelState::Next::nothing);
  }
  if (!read.empty() || state.sass_profiler) {
    send(RecordType::counted_launch,
         CountedLaunch{now(), launch.correlation, number, launch.blocks, kernel.counters});
  }
}

/// Whether a kernel has no counters yet, or those of a launch that was unlike its usual ones.
bool needs_reading(const KernelState& kernel) {
  const double usual = kernel.seconds / kernel.launches;
  if (kernel.readings == 0) {
    return usual < longest_launch;
  }
  return kernel.readings == 1 && kernel.counters && usual < longest_launch &&
         (kernel.blocks > 4 * kernel.counted_blocks || usual > 2 * kernel.counters.seconds + 1e-5 ||
          kernel.counters.seconds > 2 * kernel.longest + 1e-5);
}

}  // namespace

void enable_counting() {
  // An interpreter's first kernels are a library's, and seldom those that matter.
  counting().first_readings_left = runs_python() ? 0 : max_first_readings;
  counting().is_enabled = true;
}

void note_for_counting(ApiFunction::Role role) {
  using Role = ApiFunction::Role;
  if (role == Role::new_stream) {
    ++counting().streams;
  } else if (role == Role::begin_capture || role == Role::end_capture) {
    counting().captures += role == Role::begin_capture ? 1 : -1;
  } else if (role == Role::share_memory) {
    give_up("the program's kernels may wait for another process or GPU");
  }
}

void note_for_counting(const char* symbol, const Work& kernel) {
  Counting& state = counting();
  if (!state.is_enabled) {
    return;
  }
  const std::lock_guard lock(state.kernels_mutex);
  auto found = state.kernels.find(symbol);
  KernelState& total = found != state.kernels.end() ? found->second : state.kernels[symbol];
  const double seconds = 1e-9 * static_cast<double>(kernel.end - kernel.start);
  total.seconds += seconds;
  total.launches += 1;
  if (seconds > total.longest) {
    total.longest = seconds;
    total.blocks = kernel.size;
  }

  const bool is_apart = kernel.start >= state.previous.end || kernel.stream == state.previous.stream;
  if (is_apart && state.previous_if_alone != nullptr) {
    state.previous_if_alone->has_run_alone = true;
  }
  state.previous_if_alone = is_apart ? &total : nullptr;
  state.previous = kernel.end > state.previous.end ? kernel : state.previous;

  state.first_start = state.first_start > 0 ? state.first_start : kernel.start;
  const double elapsed = 1e-9 * static_cast<double>(kernel.end - state.first_start - state.paused);
  if (total.seconds > std::max(notable_seconds, notable_share * elapsed) && total.has_run_alone &&
      state.readings < max_readings && total.next == KernelState::Next::nothing && needs_reading(total)) {
    await(total, KernelState::Next::counters);
  }
}

void begin_counting_if_wanted(const Launch& launch) {
  Counting& state = counting();
  if (!state.is_enabled || (state.awaited == 0 && state.first_readings_left == 0) || state.captures > 0 ||
      launch.symbol == nullptr) {
    return;
  }
  const KernelState::Next what = choose(launch);
  if (what == KernelState::Next::nothing ||
      !(what == KernelState::Next::lines ? can_count_lines(launch) : can_replay(launch))) {
    return;
  }
  call_gate().lock();
  is_counting = true;
  state.launch = launch;
  state.began = now();
  try {
    start(what, launch);
  } catch (const Unavailable& error) {
    WG_CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    give_up(error.what());
  }
}

bool end_counting() {
  if (!is_counting) {
    return false;
  }
  Counting& state = counting();
  const bool was_counted = state.range_profiler || state.sass_profiler;
  try {
    if (was_counted) {
      finish();
    }
  } catch (const Unavailable& error) {
    give_up(error.what());
  }
  state.range_profiler.reset();
  state.sass_profiler.reset();
  WG_CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  {
    const std::lock_guard lock(state.kernels_mutex);
    state.paused += state.first_start > 0 ? now() - state.began : 0;
  }
  is_counting = false;
  call_gate().unlock();
  return true;
}

}  // namespace warpglass::recorder
