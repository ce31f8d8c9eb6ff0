#include "compute/recorder/activities.hpp"

#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "compute/core/device/cuda_driver.hpp"
#include "compute/core/device/cupti.hpp"
#include "compute/recorder/channel.hpp"
#include "compute/recorder/kernel_counting.hpp"
#include "compute/recorder/kernel_lines.hpp"

namespace warpglass::recorder {
namespace {

/// Page faults and migrations that are fewer nanoseconds apart than this are sent as one burst.
constexpr std::int64_t burst_gap = 100'000;

template <class Record>
Work work_of(const Record& record, WorkKind kind, std::uint64_t size) {
  return {.start = static_cast<std::int64_t>(record.start),
          .end = static_cast<std::int64_t>(record.end),
          .size = size,
          .correlation = record.correlationId,
          .stream = record.streamId,
          .device = static_cast<std::uint8_t>(record.deviceId),
          .kind = kind};
}

/// Work that was unfinished at a forced flush has no times.
bool send_if_timed(const Work& work) {
  const bool is_timed = work.start > 0 && work.end >= work.start;
  if (is_timed) {
    send(RecordType::work, work);
  }
  return is_timed;
}

class ActivityReader {
 public:
  void read(std::uint8_t* buffer, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    CUpti_Activity* record = nullptr;
    while (WG_CUPTI(cuptiActivityGetNextRecord)(buffer, bytes, &record) == CUPTI_SUCCESS) {
      dispatch(*record);
    }
    for (const auto& [kind, burst] : bursts_) {
      send_if_timed(burst);
    }
    bursts_.clear();
  }

 private:
  void dispatch(const CUpti_Activity& record) {
    switch (record.kind) {
      case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        add(reinterpret_cast<const CUpti_ActivityKernel9&>(record));
        break;
      case CUPTI_ACTIVITY_KIND_MEMCPY:
        add(reinterpret_cast<const CUpti_ActivityMemcpy5&>(record));
        break;
      case CUPTI_ACTIVITY_KIND_MEMCPY2: {
        const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpyPtoP4&>(record);
        send_if_timed(work_of(copy, WorkKind::device_copy, copy.bytes));
        break;
      }
      case CUPTI_ACTIVITY_KIND_MEMSET: {
        const auto& memset = reinterpret_cast<const CUpti_ActivityMemset4&>(record);
        send_if_timed(work_of(memset, WorkKind::memset, memset.bytes));
        break;
      }
      case CUPTI_ACTIVITY_KIND_MARKER:
        add(reinterpret_cast<const CUpti_ActivityMarker2&>(record));
        break;
      case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
        add(reinterpret_cast<const CUpti_ActivityUnifiedMemoryCounter2&>(record));
        break;
      default:
        break;
    }
  }

  void add(const CUpti_ActivityKernel9& record) {
    const char* symbol = record.name != nullptr ? record.name : "";
    const Kernel kernel{intern(symbol), record.blockX * record.blockY * record.blockZ,
                        record.registersPerThread, record.staticSharedMemory + record.dynamicSharedMemory,
                        static_cast<std::int32_t>(record.localMemoryPerThread)};
    Work work =
        work_of(record, WorkKind::kernel, std::uint64_t{1} * record.gridX * record.gridY * record.gridZ);
    work.name = number_kernel(symbol, kernel);
    if (send_if_timed(work)) {
      note_for_counting(symbol, work);
    }
  }

  static void add(const CUpti_ActivityMemcpy5& record) {
    const auto is = [&](int a, int b) { return record.copyKind == a || record.copyKind == b; };
    WorkKind kind = WorkKind::device_copy;
    if (is(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, CUPTI_ACTIVITY_MEMCPY_KIND_HTOA)) {
      kind = WorkKind::upload;
    } else if (is(CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, CUPTI_ACTIVITY_MEMCPY_KIND_ATOH)) {
      kind = WorkKind::download;
    }
    Work work = work_of(record, kind, record.bytes);
    work.is_pageable = record.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                       record.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    send_if_timed(work);
  }

  void add(const CUpti_ActivityMarker2& record) {
    constexpr std::size_t max_open_ranges = 100'000;
    const auto time = static_cast<std::int64_t>(record.timestamp);
    if ((record.flags & CUPTI_ACTIVITY_FLAG_MARKER_START) != 0 && open_ranges_.size() < max_open_ranges) {
      open_ranges_[record.id] = {.start = time,
                                 .stream = record.objectId.pt.threadId,
                                 .name = intern(record.name != nullptr ? record.name : ""),
                                 .kind = WorkKind::range};
    } else if (auto range = open_ranges_.extract(record.id)) {
      range.mapped().end = time;
      send_if_timed(range.mapped());
    }
  }

  void add(const CUpti_ActivityUnifiedMemoryCounter2& record) {
    Work work{.start = static_cast<std::int64_t>(record.start),
              .end = static_cast<std::int64_t>(record.end),
              .size = record.value,
              .kind = WorkKind::migration};
    if (record.counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT) {
      work = {.start = work.start, .end = work.start, .size = 1, .kind = WorkKind::cpu_faults};
    } else if (record.counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT) {
      work.kind = WorkKind::gpu_faults;
    }
    Work& burst = bursts_[work.kind];
    if (work.start < burst.start || work.start > burst.end + burst_gap) {
      send_if_timed(burst);
      burst = work;
    } else {
      burst.end = std::max(burst.end, work.end);
      burst.size += work.size;
    }
  }

  std::mutex mutex_;
  std::map<std::uint32_t, Work> open_ranges_;
  std::map<WorkKind, Work> bursts_;
};

/// CUPTI returns a buffer only when all of its work has finished, so the size follows the rate of records.
void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* max_records) {
  constexpr std::size_t smallest = 4 << 10;
  constexpr std::size_t largest = 1 << 20;
  constexpr std::int64_t wanted_life = 20'000'000;
  thread_local std::size_t size = smallest;
  thread_local std::int64_t last = 0;
  const std::int64_t time = now();
  size = std::clamp(time - std::exchange(last, time) < wanted_life ? 2 * size : size / 2, smallest, largest);
  *buffer = static_cast<std::uint8_t*>(std::malloc(size));
  *bytes = *buffer != nullptr ? size : 0;
  *max_records = 0;
}

void CUPTIAPI take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*size*/, std::size_t filled) {
  static ActivityReader& reader = *new ActivityReader;
  if (is_recording()) {
    reader.read(buffer, filled);
  }
  std::free(buffer);
}

}  // namespace

std::uint32_t number_kernel(const char* symbol, const Kernel& kernel) {
  static auto& mutex = *new std::mutex;
  static auto& numbers = *new std::map<Kernel, std::uint32_t>;
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = numbers.try_emplace(kernel, numbers.size() + 1);
  if (is_new) {
    send(RecordType::kernel, kernel);
    send_kernel_lines(symbol, {{0, {}}});
  }
  return entry->second;
}

void trace_activities() {
  WG_CHECK_CUPTI(cuptiActivityRegisterTimestampCallback, [] { return static_cast<std::uint64_t>(now()); });
  WG_CHECK_CUPTI(cuptiSetThreadIdType, CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
  WG_CHECK_CUPTI(cuptiActivityRegisterCallbacks, lend_buffer, take_buffer);
  for (const auto kind :
       {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
        CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MARKER}) {
    WG_CHECK_CUPTI(cuptiActivityEnable, kind);
  }
}

void trace_managed_memory() {
  std::vector<CUpti_ActivityUnifiedMemoryCounterConfig> counters;
  for (const auto kind : {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD,
                          CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH,
                          CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT,
                          CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT}) {
    counters.push_back({CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES, kind, 0, 1});
  }
  if (WG_CUPTI(cuptiActivityConfigureUnifiedMemoryCounter)(counters.data(), counters.size()) ==
      CUPTI_SUCCESS) {
    WG_CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
  }
}

void flush_activities(bool forced) {
  WG_CUPTI(cuptiActivityFlushAll)(forced ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
}

}  // namespace warpglass::recorder
