#pragma once

#include <algorithm>
#include <cstdint>

namespace warpglass {

struct Region {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;

  std::int64_t pixels() const { return std::int64_t{width} * height; }
};

/// Divides a picture into rectangles to render, pass after pass. A new pass begins where the last one
/// stopped, so that every part is refreshed in turn even while the user keeps dragging.
class PixelSweep {
 public:
  PixelSweep(int width, int height)
      : width_(width), pixels_(std::int64_t{width} * height), remaining_(pixels_) {}

  std::int64_t pixels() const { return pixels_; }
  std::int64_t remaining() const { return remaining_; }
  double fraction_done() const { return 1 - static_cast<double>(remaining_) / static_cast<double>(pixels_); }

  void begin_pass() { remaining_ = pixels_; }

  /// The next region of about `wanted` pixels: whole rows where possible, else part of one.
  Region take(std::int64_t wanted) {
    if (wanted >= pixels_ && remaining_ == pixels_) {
      next_ = 0;
    }
    const std::int64_t allowed = std::min({wanted, remaining_, pixels_ - next_});
    Region region{static_cast<int>(next_ % width_), static_cast<int>(next_ / width_), width_, 1};
    if (region.left == 0 && allowed >= width_) {
      region.height = static_cast<int>(allowed / width_);
    } else {
      region.width = static_cast<int>(std::min<std::int64_t>(allowed, width_ - region.left));
    }
    next_ = (next_ + region.pixels()) % pixels_;
    remaining_ -= region.pixels();
    return region;
  }

 private:
  int width_;
  std::int64_t pixels_;
  std::int64_t remaining_;
  std::int64_t next_ = 0;
};

}  // namespace warpglass
