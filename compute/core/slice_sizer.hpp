#pragma once

#include <algorithm>
#include <cstdint>

namespace warpglass {

/// Chooses how many units of work make a slice: enough to hide the launches, few enough to pause at once.
/// The size holds still inside a band of durations, so that the timing plot does too.
class SliceSizer {
 public:
  /// `least` is what fills the device: a smaller slice would take just as long.
  SliceSizer(std::int64_t first, std::int64_t most, std::int64_t least = 1)
      : size_(std::clamp(first, least, most)), most_(most), least_(least) {}

  std::int64_t size() const { return size_; }

  void record(std::int64_t units, double seconds) {
    if (seconds > longest_seconds) {
      const double share = 0.5 * longest_seconds / seconds;
      size_ = std::max(least_, static_cast<std::int64_t>(share * static_cast<double>(units)));
    } else if (seconds < shortest_seconds &&
               2 * units > size_) {  // whole rows rarely make up the size exactly
      size_ = std::min(2 * size_, most_);
    }
  }

 private:
  static constexpr double shortest_seconds = 0.010;
  static constexpr double longest_seconds = 0.040;

  std::int64_t size_;
  std::int64_t most_;
  std::int64_t least_;
};

}  // namespace warpglass
