#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstring>

#include "compute/recorder/records.hpp"

namespace warpglass::recorder {

struct RecordHeader {
  std::uint16_t bytes = 0;
  RecordType type = RecordType::note;
};

/// A ring buffer of records in shared memory, from one process to Warpglass. What has been written outlives
/// a crash. It starts as zeros, and its file is named after the process's ID.
struct Ring {
  static constexpr std::size_t capacity = std::size_t{8} << 20;

  // The bytes that have been written and read since the start.
  alignas(64) std::atomic<std::uint64_t> head;
  alignas(64) std::atomic<std::uint64_t> tail;

  // The recorder sends all that CUPTI holds whenever there are more requests than flushes.
  std::atomic<std::uint32_t> flush_requests;
  std::atomic<std::uint32_t> flushes;

  alignas(64) std::array<std::byte, capacity> data;

  void write(std::uint64_t position, const void* from, std::size_t bytes) {
    const std::size_t first = std::min(bytes, capacity - position % capacity);
    std::memcpy(&data[position % capacity], from, first);
    std::memcpy(data.data(), static_cast<const std::byte*>(from) + first, bytes - first);
  }

  void read(std::uint64_t position, void* to, std::size_t bytes) const {
    const std::size_t first = std::min(bytes, capacity - position % capacity);
    std::memcpy(to, &data[position % capacity], first);
    std::memcpy(static_cast<std::byte*>(to) + first, data.data(), bytes - first);
  }
};

}  // namespace warpglass::recorder
