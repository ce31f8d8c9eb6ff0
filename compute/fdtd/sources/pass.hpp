#pragma once

#include <algorithm>
#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// One run of the solver from rest. Most scenes need just one.
struct Pass {
  int trace = 0;         ///< Of a B-scan.
  int port = -1;         ///< The source that is driven alone, or -1 if all are.
  double frequency = 0;  ///< With Bloch walls, the one frequency that they are right for.

  /// Whether the monitors that want all sources at once record it. A network's port may be the only one that
  /// is driven.
  bool has_all_sources = true;

  bool feeds(const Monitor& monitor) const {
    if (monitor.kind == Monitor::Kind::network) {
      return std::ranges::count(monitor.ports, port) > 0;
    }
    return monitor.alone ? monitor.source == port : has_all_sources;
  }

  /// A network drives a load too, in its turn.
  double amplitude_of(const FieldModel& model, int source) const {
    const double own = model.sources[source].amplitude;
    return port < 0 ? own : (port != source ? 0 : (own != 0 ? own : 1));
  }
};

/// A pass for each trace, for each port that is monitored alone or in a network, or for each frequency
/// between Bloch walls. The pass with all sources comes last, if any monitor needs it.
std::vector<Pass> plan_passes(const FieldModel& model);

}  // namespace warpglass::fdtd
