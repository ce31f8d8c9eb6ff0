#pragma once

#include "compute/fdtd/monitors/traces.hpp"

namespace warpglass::fdtd {

/// All the receivers, in the layout of gprMax's output: /rxs/rx1/Ez and so on, from time 0. A scan's are
/// [iteration][trace], as gprMax's merged files are.
class Receivers final : public Recorder {
 public:
  Receivers(const FieldModel& model, const Traces& traces);

  /// The first receiver's strongest E, as [iteration][trace], with zeros for what is yet to run.
  std::vector<float> radargram() const;

  std::vector<std::string> plot_titles() const override;
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 private:
  /// One output as [iteration][trace]. It sets `shape` to their counts.
  std::vector<float> output(const Monitor& receiver, int index, std::vector<std::size_t>& shape) const;
  void add_attributes(Results& results) const;
  void add_line(std::size_t number, Results& results) const;

  const FieldModel& model_;
  const Traces& traces_;
  std::vector<const Monitor*> receivers_;
  std::vector<const Monitor*> lines_;
};

}  // namespace warpglass::fdtd
