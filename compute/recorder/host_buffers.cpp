#include "compute/recorder/host_buffers.hpp"

#include <bit>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "compute/core/device/cuda_driver.hpp"

namespace warpglass::recorder {
namespace {

constexpr std::size_t max_buffers = 4096;

/// Hashing may take this many nanoseconds, and a hundredth of the time beyond.
constexpr std::int64_t hash_allowance = 25'000'000;

/// The first few uploads of a buffer are hashed, and then a pair at each power of two.
bool is_hashed(std::uint64_t upload) {
  return (upload >= 2 && upload <= 4) || (upload >= 256 && upload - std::bit_floor(upload) < 2);
}

struct HostBuffers {
  std::mutex mutex;
  std::unordered_map<std::uint64_t, std::uint64_t> uploads;  ///< Their number, by address.
  std::int64_t since = now();
  std::int64_t spent = 0;
};

}  // namespace

MemoryType memory_type(std::uint64_t address) {
  static const auto get_attributes = WG_DRIVER(cuPointerGetAttributes);
  unsigned type = 0;
  unsigned is_managed = 0;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
  std::array<void*, 2> values{&type, &is_managed};
  get_attributes(attributes.size(), attributes.data(), values.data(), address);
  if (is_managed != 0) {
    return MemoryType::managed;
  }
  return type == 0 ? MemoryType::pageable
                   : (type == CU_MEMORYTYPE_HOST ? MemoryType::pinned : MemoryType::device);
}

std::uint32_t hash_some_copies(const Call& copy, bool is_upload) {
  static HostBuffers& buffers = *new HostBuffers;
  const std::lock_guard lock(buffers.mutex);
  if (is_upload && buffers.uploads.size() < max_buffers) {
    buffers.uploads.try_emplace(copy.host_address);
  }
  const auto found = buffers.uploads.find(copy.host_address);
  if (found == buffers.uploads.end()) {
    return 0;
  }
  // A download is compared with the upload that follows it.
  const std::uint64_t upload = found->second + 1;
  found->second += is_upload ? 1 : 0;
  if (!is_hashed(upload)) {
    return 0;
  }
  const std::int64_t start = now();
  const MemoryType type = memory_type(copy.host_address);
  const bool is_in_flight = !is_upload && copy.kind == CallKind::async_copy && type == MemoryType::pinned;
  if (type > MemoryType::pinned || is_in_flight ||
      buffers.spent > hash_allowance + (start - buffers.since) / 100) {
    return 0;
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const std::string_view bytes(reinterpret_cast<const char*>(copy.host_address), copy.bytes);
  const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>()(bytes));
  buffers.spent += now() - start;
  return hash | 1;
}

}  // namespace warpglass::recorder
