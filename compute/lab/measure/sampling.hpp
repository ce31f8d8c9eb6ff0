#pragma once

#include <functional>
#include <vector>

namespace warpglass::lab {

/// Statistics of a time, in milliseconds.
struct Estimate {
  double median = 0;
  double low = 0;  ///< The median's 95% confidence interval or, under six samples, their range.
  double high = 0;
  double p10 = 0;
  double p90 = 0;
  int samples = 0;
  bool settled = false;  ///< Whether the interval is within 1% of the median on each side.
};

/// Computes the statistics. The interval comes from order statistics, so it assumes nothing about the
/// distribution.
Estimate estimate(std::vector<double> samples);

/// When to stop sampling, in seconds. The defaults suit one variant of a comparison.
struct StoppingCriterion {
  double warm_up = 0.02;
  double minimum = 0.03;
  double maximum = 0.3;
  double for_three = 6;  ///< Slow work gets three samples if the first two fit in this time.

  /// Shorter times, for one point among many.
  StoppingCriterion shortened() const { return {warm_up / 5, minimum / 5, maximum / 5, for_three / 5}; }
};

/// Calls `time_once`, which returns milliseconds: to warm up, and then until the estimate converges or the
/// time is up. A first call that takes over a second is a sample too, since warming up is then a small part
/// of it.
Estimate sample(const std::function<double()>& time_once, const StoppingCriterion& stopping);

/// -1 if `a` is faster than `b`, 1 if it is slower, and 0 if their intervals overlap or they are within 2%.
int compare(const Estimate& a, const Estimate& b);

}  // namespace warpglass::lab
