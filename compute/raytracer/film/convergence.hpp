#pragma once

#include <vector>

#include "compute/core/run/results.hpp"

namespace warpglass::raytracer {

/// A picture's noise and mean luminance as its samples accumulate.
class Convergence {
 public:
  struct PassStats {
    int samples;
    double seconds;
    double variance;  ///< The mean of the pixels' variances.
    double luminance;
  };

  void record(const PassStats& pass_stats, bool is_last);

  Plot noise_plot(bool against_time) const;
  Plot luminance_plot() const;

 private:
  std::vector<PassStats> passes_;
};

}  // namespace warpglass::raytracer
