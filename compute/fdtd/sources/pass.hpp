#pragma once

#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// One run of the solver from rest. Most scenes need just one.
struct Pass {
  int trace = 0;         ///< Of a B-scan.
  int port = -1;         ///< The source that is driven alone, or -1 if all are.
  double frequency = 0;  ///< With Bloch walls, the one frequency that they are right for.

  bool feeds(const Monitor& monitor) const { return (monitor.alone ? monitor.source : -1) == port; }
};

/// A pass for each trace, for each port that is monitored alone, or for each frequency between Bloch walls.
/// The pass with all sources comes last, if any monitor needs it.
std::vector<Pass> plan_passes(const FieldModel& model);

}  // namespace warpglass::fdtd
