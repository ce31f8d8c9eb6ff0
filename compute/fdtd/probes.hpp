#pragma once

#include "compute/core/buffer.hpp"
#include "compute/fdtd/model.hpp"
#include "compute/fdtd/recorder.hpp"

namespace warpglass::fdtd {

/// All of a model's probes. Their samples gather on the back end, and cross the bus once a slice.
class Probes final : public Recorder {
 public:
  Probes(const Model& model, Queue& queue);

  /// The most steps that a slice may have.
  std::int64_t capacity() const { return capacity_; }

  /// At the end of a slice.
  void flush();

  void record(const Fields& fields, std::int64_t steps) override;
  void rewind() override;
  std::vector<std::string> plot_titles() const override;
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 private:
  std::size_t row_length() const { return field_components * names_.size(); }
  std::vector<double> times(double unit) const;

  /// In V/m or A/m.
  std::vector<double> trace(std::size_t probe, int component) const;
  Plot spectrum(std::size_t probe) const;

  const Model& model_;
  Queue& queue_;
  std::vector<std::string> names_;
  Buffer<Vec3> places_;
  std::int64_t capacity_;
  Buffer<float> pending_;
  std::size_t pending_rows_ = 0;
  std::vector<float> samples_;  ///< [step][probe][component]
};

}  // namespace warpglass::fdtd
