#pragma once

#include "compute/core/slice_sizer.hpp"
#include "compute/fractal/deep/perturber.hpp"
#include "compute/fractal/method.hpp"

namespace warpglass::fractal {

/// Fills one layer of counts at a time, in slices, by whichever method suits it.
class Counter {
 public:
  explicit Counter(Queue& queue) : queue_(queue), perturber_(queue) {}

  void begin(const Subject& subject, Sampling sampling, Counts counts);
  void advance();

  /// Tells the timeline the last slice's flops.
  void count_work();

  std::int64_t pixels_done() const;
  bool finished() const { return pixels_done() == sweep_.pixels(); }

  /// How far the reference orbit has come, while the pixels wait for it.
  std::optional<std::size_t> reference_so_far() const;

  /// Such as "perturbation in double".
  std::string method_text() const;

 private:
  /// One launch of the slice's orbits, where the limit is too high to reach in one.
  void continue_slice();

  Queue& queue_;
  Method method_;
  Perturber perturber_;

  Plane plane_;
  Counts counts_{};
  PixelSweep sweep_{0, 0};
  SliceSizer sizer_{1, 1};
  Region slice_;
  int slice_reached_ = 0;  ///< The iteration that its unfinished orbits are at, or 0 if it has none.
  Buffer<Complex<double>> parked_;
  Buffer<int> undecided_;
};

}  // namespace warpglass::fractal
