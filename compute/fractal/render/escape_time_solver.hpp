#pragma once

#include "compute/core/timing/slice_sizer.hpp"
#include "compute/fractal/perturbation/perturbation_solver.hpp"
#include "compute/fractal/render/method.hpp"

namespace warpglass::fractal {

/// Computes one layer of iteration counts at a time, in slices, by direct iteration or perturbation.
class EscapeTimeSolver {
 public:
  explicit EscapeTimeSolver(Queue& queue) : queue_(queue), perturbation_(queue) {}

  void begin(const FractalView& view, Sampling sampling, Counts counts);
  void advance();

  /// Adds the last slice's flops to the timeline.
  void count_work();

  std::int64_t pixels_done() const;
  bool finished() const { return pixels_done() == sweep_.pixels(); }

  /// The reference orbit's length so far, while the pixels wait for it.
  std::optional<std::size_t> reference_so_far() const;

  /// Such as "perturbation in double".
  std::string method_text() const;

 private:
  /// Runs one more launch of the slice's orbits, where the iteration limit is too high for one.
  void continue_slice();

  Queue& queue_;
  Method method_;
  PerturbationSolver perturbation_;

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
