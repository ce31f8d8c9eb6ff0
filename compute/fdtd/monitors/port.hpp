#pragma once

#include "compute/fdtd/monitors/phasors.hpp"
#include "compute/fdtd/results/plots.hpp"

namespace warpglass::fdtd {

/// A term of a lumped port's voltage if it is of E, and otherwise of the current into the structure.
struct PortSample {
  int component;
  Vec3 place;
  double weight;
};

std::vector<PortSample> port_samples(const FieldModel& model, const Port& port);

/// A lumped port's voltage and current, and from them its impedance and S-parameters. The current is the loop
/// integral of H around the port, as in openEMS, which leaves out the capacitance of the port's own cells.
class PortMonitor final : public FrequencyMonitor {
 public:
  PortMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue);

  /// The time-averaged accepted power and available power, in W.
  double accepted_power(std::size_t frequency) const;
  double available_power(std::size_t frequency) const;

  std::vector<std::string> plot_titles() const override;
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 private:
  struct Reading {
    Complex voltage;
    Complex current;  ///< The current into the structure.
  };

  const Source& source() const { return model_.sources[monitor_.source]; }
  bool driven() const { return source().amplitude != 0; }
  Complex source_voltage(std::size_t frequency) const;
  std::vector<Reading> readings() const;
  PortRole role() const;
  Table table() const;
  std::string touchstone(const Table& table) const;
};

}  // namespace warpglass::fdtd
