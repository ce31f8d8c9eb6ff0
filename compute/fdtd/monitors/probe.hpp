#pragma once

#include "compute/fdtd/monitors/traces.hpp"

namespace warpglass::fdtd {

/// Samples the total field at one point, at E's time.
struct SampleProbe {
  Fields fields;
  Vec3 place;
  float* samples;

  WG_HOST_DEVICE void operator()(int component) const {
    samples[component] = fields.at(component, place, true);
  }
};

/// Records the total field at one point over time, and gives its plots and its table.
class Probe final : public Recorder {
 public:
  Probe(const FieldModel& model, const Monitor& monitor, const Traces& traces, const Fields& fields,
        Queue& queue)
      : model_(model),
        monitor_(monitor),
        traces_(traces),
        fields_(fields),
        queue_(queue),
        last_(queue, field_components) {}

  std::vector<std::string> plot_titles() const override;
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 private:
  Vec3 place() const { return model_.lines.to_cells(monitor_.from).as<float>(); }

  /// One component's time series, in V/m or A/m.
  std::vector<double> trace(int component);
  std::vector<double> times();

  const FieldModel& model_;
  const Monitor& monitor_;
  const Traces& traces_;
  const Fields& fields_;
  Queue& queue_;
  Buffer<float> last_;
};

}  // namespace warpglass::fdtd
