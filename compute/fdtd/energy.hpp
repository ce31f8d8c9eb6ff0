#pragma once

#include "compute/fdtd/model.hpp"
#include "compute/fdtd/recorder.hpp"

namespace warpglass::fdtd {

/// The energy of the field that the grid holds, now and then. `record` throws RunError if it blows up.
class Energy final : public Recorder {
 public:
  Energy(const Model& model, Queue& queue);

  void record(const Fields& fields, std::int64_t steps) override;
  void rewind() override;
  std::vector<std::string> plot_titles() const override { return {"Energy"}; }
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

  /// The last value over the highest.
  double remaining_share() const { return peak_ > 0 ? joules_.back() / peak_ : 0; }

 private:
  const Model& model_;
  Queue& queue_;
  std::int64_t interval_;
  std::vector<double> times_;
  std::vector<double> joules_;
  double peak_ = 0;
};

}  // namespace warpglass::fdtd
