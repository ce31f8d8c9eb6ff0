#pragma once

#include <vector>

#include "compute/core/results.hpp"

namespace warpglass::raytracer {

/// How a picture has settled as its samples came in.
class Convergence {
 public:
  struct Milestone {
    int samples;
    double seconds;
    double variance;  ///< The mean of the pixels' own.
    double luminance;
  };

  void record(const Milestone& milestone, bool is_last);

  Plot noise_plot(bool against_time) const;
  Plot luminance_plot() const;

 private:
  std::vector<Milestone> milestones_;
};

}  // namespace warpglass::raytracer
