#pragma once

#include "compute/core/device/buffer.hpp"
#include "compute/fractal/render/counts.hpp"

namespace warpglass::fractal {

/// Owns the memory behind Counts.
class CountStore {
 public:
  CountStore(Queue& queue, std::size_t samples)
      : queue_(queue), low_(queue, samples), offsets_(queue, samples) {}

  /// Allocates the counts' high bits only while the iteration limit needs them.
  void prepare_for(std::int64_t limit) {
    if ((limit > max_low_count) != is_wide()) {
      high_ = is_wide() ? Buffer<std::int32_t>() : Buffer<std::int32_t>(queue_, low_.size());
    }
  }

  bool is_wide() const { return high_.size() > 0; }
  Counts view() const { return {low_.data(), offsets_.data(), high_.data()}; }

  std::vector<std::int32_t> low_counts(std::size_t first, std::size_t size) const {
    return low_.download(first, size);
  }

  std::vector<std::int64_t> counts(std::size_t first, std::size_t size) const {
    const std::vector<std::int32_t> low = low_counts(first, size);
    const std::vector<std::int32_t> high = high_.download(is_wide() ? first : 0, is_wide() ? size : 0);
    std::vector<std::int64_t> whole(size);
    for (std::size_t i = 0; i < size; ++i) {
      whole[i] = whole_count(low.data(), is_wide() ? high.data() : nullptr, i);
    }
    return whole;
  }

  std::vector<float> offsets(std::size_t first, std::size_t size) const {
    return offsets_.download(first, size);
  }

 private:
  Queue& queue_;
  Buffer<std::int32_t> low_;
  Buffer<float> offsets_;
  Buffer<std::int32_t> high_;
};

}  // namespace warpglass::fractal
