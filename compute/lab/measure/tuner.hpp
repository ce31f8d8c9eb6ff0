#pragma once

#include "compute/core/run/run.hpp"
#include "compute/lab/measure/sampling.hpp"

namespace warpglass::lab {

struct ShapeTime {
  LaunchShape shape;
  Estimate time;  ///< The total time of the kernel's launches in the scene's opening steps.
};

struct TunedKernel {
  std::string name;
  ShapeTime default_shape;
  std::vector<ShapeTime> candidates;

  /// The fastest candidate that clearly beats the default shape, or else the default.
  const ShapeTime& best() const;
};

/// Autotunes every kernel of a run's opening steps. It leaves the run rewound, with the best shapes set.
std::vector<TunedKernel> tune(Run& run, const ProgressReport& report = {});

/// Adds the best shapes to the device's cached ones, and drops those that the default now beats.
LaunchShapes::Preferences with_best_shapes(LaunchShapes::Preferences remembered,
                                           const std::vector<TunedKernel>& kernels);

}  // namespace warpglass::lab
