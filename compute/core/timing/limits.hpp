#pragma once

#include <array>
#include <string>

#include "compute/core/device/devices.hpp"

namespace warpglass {

/// A device's peak rates, as the lab measures them. A rate that a CPU does not have is 0.
struct Limits {
  Backend backend = Backend::cpu;
  std::string device;

  // Bandwidths in bytes a second. A copy counts both its reads and its writes.
  double memory_bandwidth = 0;
  double cache_bandwidth = 0;
  double pageable_upload = 0;
  double pageable_download = 0;
  double pinned_upload = 0;
  double pinned_download = 0;

  // Arithmetic rates in flops a second. An FMA counts as two.
  double float_rate = 0;
  double double_rate = 0;

  double launch_seconds = 0;      ///< The time of one empty launch among many in a row.
  double round_trip_seconds = 0;  ///< The time of one empty launch and a synchronization.

  // Sizes that the device reports.
  double cache_bytes = 0;  ///< The size of the whole L2 cache.
  double processors = 0;
  double threads_per_processor = 0;
  double registers_per_processor = 0;
  double shared_bytes_per_processor = 0;
};

struct LimitField {
  double Limits::* member;
  const char* key;
  const char* label;  ///< Null for what is reported rather than measured.
  const char* unit;
};

inline constexpr std::array limit_fields{
    LimitField{&Limits::memory_bandwidth, "memory_bytes_per_second", "copy in memory", "B/s"},
    LimitField{&Limits::cache_bandwidth, "l2_bytes_per_second", "copy in L2", "B/s"},
    LimitField{&Limits::float_rate, "float_flops_per_second", "float", "FLOP/s"},
    LimitField{&Limits::double_rate, "double_flops_per_second", "double", "FLOP/s"},
    LimitField{&Limits::pageable_upload, "pageable_upload_bytes_per_second", "upload, pageable", "B/s"},
    LimitField{&Limits::pageable_download, "pageable_download_bytes_per_second", "download, pageable", "B/s"},
    LimitField{&Limits::pinned_upload, "pinned_upload_bytes_per_second", "upload, pinned", "B/s"},
    LimitField{&Limits::pinned_download, "pinned_download_bytes_per_second", "download, pinned", "B/s"},
    LimitField{&Limits::launch_seconds, "launch_seconds", "launch", "s"},
    LimitField{&Limits::round_trip_seconds, "round_trip_seconds", "launch and wait", "s"},
    LimitField{&Limits::cache_bytes, "cache_bytes", nullptr, "B"},
    LimitField{&Limits::processors, "processors", nullptr, ""},
    LimitField{&Limits::threads_per_processor, "threads_per_processor", nullptr, ""},
    LimitField{&Limits::registers_per_processor, "registers_per_processor", nullptr, ""},
    LimitField{&Limits::shared_bytes_per_processor, "shared_bytes_per_processor", nullptr, "B"},
};

}  // namespace warpglass
