#pragma once

#include "compute/fdtd/phasors.hpp"
#include "compute/fdtd/recorder.hpp"

namespace warpglass::fdtd {

/// The total E's phasor along a line.
class LineMonitor final : public Recorder {
 public:
  LineMonitor(const Model& model, const Monitor& monitor, Queue& queue);

  void record(const Fields& fields, std::int64_t steps) override { phasors_.record(fields, steps); }
  void rewind() override { phasors_.rewind(); }
  std::vector<std::string> plot_titles() const override { return {"Line " + monitor_.name}; }
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 private:
  const Monitor& monitor_;
  Queue& queue_;
  Phasors phasors_;
  Buffer<double> plotted_;
};

}  // namespace warpglass::fdtd
