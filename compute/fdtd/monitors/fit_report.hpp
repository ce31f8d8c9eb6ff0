#pragma once

#include "compute/fdtd/monitors/recorder.hpp"
#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// Reports the errors of the poles that were fitted to tissues and to tables.
class FitReport final : public Recorder {
 public:
  explicit FitReport(const FieldModel& model) : model_(model) {}

  std::vector<std::string> plot_titles() const override;
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 private:
  const FieldModel& model_;
};

}  // namespace warpglass::fdtd
