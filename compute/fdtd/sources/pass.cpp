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
    ports.insert(monitor.ports.begin(), monitor.ports.end());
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
  const auto is_driven = [](const Source& source) { return source.amplitude != 0; };
  const auto only = static_cast<int>(
      std::ranges::count_if(model.sources, is_driven) == 1 ? model.reference() - model.sources.data() : -1);
  for (const int port : ports) {
    if (port != only) {
      passes.push_back({.port = port, .has_all_sources = false});
    }
  }
  if (ports.contains(only)) {
    passes.push_back({.port = only});
  } else if (ports.empty() || !std::ranges::all_of(model.monitors, [](const Monitor& monitor) {
               return monitor.alone || !monitor.ports.empty();
             })) {
    for (int trace = 0; trace < model.scan.traces; ++trace) {
      passes.push_back({.trace = trace});
    }
  }
  return passes;
}

}  // namespace warpglass::fdtd
