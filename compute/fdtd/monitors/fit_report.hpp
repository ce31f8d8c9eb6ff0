#pragma once

#include "compute/fdtd/model.hpp"
#include "compute/fdtd/recorder.hpp"

namespace warpglass::fdtd {

/// How far the tissues that the solver uses are from Gabriel's.
class FitReport final : public Recorder {
 public:
  explicit FitReport(const Model& model) : model_(model) {}

  std::vector<std::string> plot_titles() const override;
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 private:
  const Model& model_;
};

}  // namespace warpglass::fdtd
