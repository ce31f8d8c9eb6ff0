#pragma once

#include "compute/core/run.hpp"
#include "compute/lab/sampling.hpp"

namespace warpglass::lab {

struct ShapeTime {
  LaunchShape shape;
  Estimate time;  ///< Of all the kernel's launches in the scene's opening steps.
};

struct TunedKernel {
  std::string name;
  ShapeTime usual;
  std::vector<ShapeTime> candidates;

  /// The fastest candidate that clearly beats the usual shape, or else that one.
  const ShapeTime& best() const;
};

/// Times every kernel of a run's opening steps in every shape. It leaves the run rewound, with the best ones.
std::vector<TunedKernel> tune(Run& run, const ProgressReport& report = {});

/// Adds the best shapes to what is remembered for the device, and drops those that the usual shape now beats.
LaunchShapes::Preferences with_best_shapes(LaunchShapes::Preferences remembered,
                                           const std::vector<TunedKernel>& kernels);

}  // namespace warpglass::lab
