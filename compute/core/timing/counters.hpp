#pragma once

#include <array>

namespace warpglass {

/// A GPU's hardware counters for one launch. A counter that the GPU lacks is 0.
struct Counters {
  double seconds = 0;  ///< The launch's time while it was counted, or 0 if nothing was counted.
  double memory_bytes = 0;
  double cache_bytes = 0;  ///< The traffic through L2.
  double float_flops = 0;
  double double_flops = 0;

  // Global loads and stores. A warp's request touches sectors of 32 bytes.
  double requests = 0;
  double sectors = 0;
  double requested_bytes = 0;
  double local_sectors = 0;

  double warp_instructions = 0;
  double thread_instructions = 0;

  // The time for which each unit was busy, in seconds.
  double issue_seconds = 0;
  double double_seconds = 0;
  double tensor_seconds = 0;
  double special_seconds = 0;     ///< The unit for roots, sines, reciprocals and conversions.
  double load_store_seconds = 0;  ///< The data stage of L1 and shared memory.

  double shared_wavefronts = 0;
  double bank_conflicts = 0;
  double atomic_sectors = 0;

  explicit operator bool() const { return seconds > 0; }

  /// The warp execution efficiency, from 0 to 1.
  double active_lanes() const {
    return warp_instructions > 0 ? thread_instructions / (32 * warp_instructions) : 0;
  }
};

struct CounterField {
  double Counters::* member;
  const char* key;
};

inline constexpr std::array counter_fields{
    CounterField{&Counters::seconds, "seconds"},
    CounterField{&Counters::memory_bytes, "memory_bytes"},
    CounterField{&Counters::cache_bytes, "l2_bytes"},
    CounterField{&Counters::float_flops, "float_flops"},
    CounterField{&Counters::double_flops, "double_flops"},
    CounterField{&Counters::requests, "requests"},
    CounterField{&Counters::sectors, "sectors"},
    CounterField{&Counters::requested_bytes, "requested_bytes"},
    CounterField{&Counters::local_sectors, "local_sectors"},
    CounterField{&Counters::warp_instructions, "warp_instructions"},
    CounterField{&Counters::thread_instructions, "thread_instructions"},
    CounterField{&Counters::issue_seconds, "issue_seconds"},
    CounterField{&Counters::double_seconds, "double_seconds"},
    CounterField{&Counters::tensor_seconds, "tensor_seconds"},
    CounterField{&Counters::special_seconds, "special_seconds"},
    CounterField{&Counters::load_store_seconds, "load_store_seconds"},
    CounterField{&Counters::shared_wavefronts, "shared_wavefronts"},
    CounterField{&Counters::bank_conflicts, "bank_conflicts"},
    CounterField{&Counters::atomic_sectors, "atomic_sectors"},
};

/// Adds `times` launches with the counters `more`.
inline void accumulate(Counters& sum, const Counters& more, double times = 1) {
  for (const CounterField& field : counter_fields) {
    sum.*field.member += times * more.*field.member;
  }
}

/// What one launch executed on one source line.
struct LineCounters {
  double warp_instructions = 0;
  double thread_instructions = 0;
  double sectors = 0;
  double ideal_sectors = 0;  ///< The sectors that the same accesses would touch if they were coalesced.
};

}  // namespace warpglass
