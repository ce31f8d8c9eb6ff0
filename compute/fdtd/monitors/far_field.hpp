#pragma once

#include <list>

#include "compute/fdtd/monitors/port.hpp"
#include "compute/fdtd/monitors/surface.hpp"

namespace warpglass::fdtd {

/// The radiation pattern, by a near-to-far-field transformation on a box around everything. Under a plane
/// wave, it is that of the scattered field.
class FarFieldMonitor final : public SurfaceMonitor {
 public:
  FarFieldMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue);

  std::vector<std::string> plot_titles() const override;
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 private:
  /// Powers in W. Those of ports are zero if none is driven.
  struct Powers {
    double radiated = 0;
    double accepted = 0;
    double available = 0;
  };

  Powers powers(std::size_t frequency) const;
  double intensity(const FarField& field) const;
  void add_rows(std::size_t frequency, Table& table, Table& summary) const;

  std::list<Monitor> port_settings_;
  std::list<PortMonitor> ports_;
};

}  // namespace warpglass::fdtd
