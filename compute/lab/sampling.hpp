#pragma once

#include <functional>
#include <vector>

namespace warpglass::lab {

/// In milliseconds.
struct Estimate {
  double median = 0;
  double low = 0;  ///< The median's 95% confidence interval or, under six samples, their range.
  double high = 0;
  double p10 = 0;
  double p90 = 0;
  int samples = 0;
  bool settled = false;  ///< The interval is within 1% of the median on each side.
};

/// The interval comes from order statistics, so it assumes nothing about the distribution.
Estimate estimate(std::vector<double> samples);

/// Seconds. The defaults suit one rung of a ladder.
struct Patience {
  double warm_up = 0.02;
  double least = 0.03;
  double most = 0.3;
  double for_three = 6;  ///< Slow work gets three samples if the first two fit in this.

  /// For one point among many.
  Patience hurried() const { return {warm_up / 5, least / 5, most / 5, for_three / 5}; }
};

/// Calls `time_once`, which returns milliseconds: to warm up, and then until the estimate settles or patience
/// ends. A first call that takes over a second is a sample too, since warming up is then a small part of it.
Estimate sample(const std::function<double()>& time_once, const Patience& patience);

/// -1 if `a` is faster than `b`, 1 if it is slower, and 0 if their intervals overlap or they are within 2%.
int compare(const Estimate& a, const Estimate& b);

}  // namespace warpglass::lab
