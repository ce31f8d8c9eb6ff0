#pragma once

#include <algorithm>
#include <cstdint>

namespace warpglass {

/// Chooses how many units of work make a slice: enough to hide launch overhead, few enough to pause at once.
/// It has hysteresis, so that the timing plot holds still.
class SliceSizer {
 public:
  /// `minimum` is the size that fills the device: a smaller slice would take just as long.
  SliceSizer(std::int64_t first, std::int64_t maximum, std::int64_t minimum = 1)
      : size_(std::clamp(first, minimum, maximum)), maximum_(maximum), minimum_(minimum) {}

  std::int64_t size() const { return size_; }

  void record(std::int64_t units, double seconds) {
    if (seconds > longest_seconds) {
      const double share = 0.5 * longest_seconds / seconds;
      size_ = std::max(minimum_, static_cast<std::int64_t>(share * static_cast<double>(units)));
    } else if (seconds < shortest_seconds &&
               2 * units > size_) {  // whole rows rarely make up the size exactly
      size_ = std::min(2 * size_, maximum_);
    }
  }

 private:
  static constexpr double shortest_seconds = 0.010;
  static constexpr double longest_seconds = 0.040;

  std::int64_t size_;
  std::int64_t maximum_;
  std::int64_t minimum_;
};

}  // namespace warpglass
