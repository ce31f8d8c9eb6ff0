#include "compute/fdtd/sources/pass.hpp"

#include <algorithm>
#include <set>

#include "compute/fdtd/sources/wave_layout.hpp"

namespace warpglass::fdtd {

std::vector<Pass> plan_passes(const FieldModel& model) {
  std::set<int> ports;
  std::set<double> frequencies;
  for (const Monitor& monitor : model.monitors) {
    if (monitor.alone) {
      ports.insert(monitor.source);
    }
    frequencies.insert(monitor.frequencies.begin(), monitor.frequencies.end());
  }
  std::vector<Pass> passes;
  if (needs_bloch_walls(model)) {
    for (const double frequency :
         frequencies.empty() ? std::set{model.reference()->pulse.center_frequency} : frequencies) {
      passes.push_back({.frequency = frequency});
    }
    return passes;
  }
  for (const int port : ports) {
    passes.push_back({.port = port});
  }
  if (ports.empty() || !std::ranges::all_of(model.monitors, &Monitor::alone)) {
    for (int trace = 0; trace < model.scan.traces; ++trace) {
      passes.push_back({.trace = trace});
    }
  }
  return passes;
}

}  // namespace warpglass::fdtd
