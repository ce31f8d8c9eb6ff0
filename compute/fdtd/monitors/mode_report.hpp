#pragma once

#include "compute/fdtd/modes/port_modes.hpp"
#include "compute/fdtd/monitors/recorder.hpp"

namespace warpglass::fdtd {

/// Reports each mode port's effective index, impedance and loss over its band, and its field.
class ModeReport final : public Recorder {
 public:
  ModeReport(const FieldModel& model, const PortModes& modes) : model_(model), modes_(modes) {}

  std::vector<std::string> plot_titles() const override;
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 private:
  const FieldModel& model_;
  const PortModes& modes_;
};

}  // namespace warpglass::fdtd
