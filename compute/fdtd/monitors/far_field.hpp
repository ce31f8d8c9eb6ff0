#pragma once

#include <list>

#include "compute/fdtd/monitors/port.hpp"
#include "compute/fdtd/monitors/surface.hpp"

namespace warpglass::fdtd {

/// The radiation pattern, by a near-to-far-field transformation on a box around everything. Under a plane
/// wave, it is that of the scattered field. The box may stand on a ground, or cut through endless layers.
class FarFieldMonitor final : public SurfaceMonitor {
 public:
  FarFieldMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue);

  void finish() override;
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
  /// The far field in each direction, and 4π times its radiation intensity in W.
  std::vector<std::pair<FarField, double>> pattern(std::size_t frequency,
                                                   const std::vector<Vec3>& directions) const;
  double power_to_infinity(std::size_t frequency) const;
  void add_rows(std::size_t frequency, Table& table, Table& summary) const;

  int ground_axis_;
  std::list<Monitor> port_settings_;
  std::list<PortMonitor> ports_;
};

}  // namespace warpglass::fdtd
