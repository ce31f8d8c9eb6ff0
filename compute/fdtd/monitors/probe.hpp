#pragma once

#include "compute/fdtd/monitors/traces.hpp"

namespace warpglass::fdtd {

/// The total field at one place, at E's time.
struct SampleProbe {
  Fields fields;
  Vec3 place;
  float* samples;

  WG_HOST_DEVICE void operator()(int component) const {
    samples[component] = fields.at(component, place, true);
  }
};

/// The plots and the table of the total field at one point, over time.
class ProbeResults : public Recorder {
 public:
  ProbeResults(const Model& model, const Monitor& monitor) : model_(model), monitor_(monitor) {}

  Vec3 place() const { return model_.grid.to_cells(monitor_.from).as<float>(); }
  std::vector<std::string> plot_titles() const override;
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 protected:
  /// In V/m or A/m.
  virtual std::vector<double> trace(int component) = 0;

  const Model& model_;
  const Monitor& monitor_;

 private:
  std::vector<double> times(std::size_t count, double unit) const;
  Plot spectrum();
};

/// A probe that reads the solver's marks.
class Probe final : public ProbeResults {
 public:
  Probe(const Model& model, const Monitor& monitor, const Traces& traces, const Fields& fields, Queue& queue)
      : ProbeResults(model, monitor),
        traces_(traces),
        fields_(fields),
        queue_(queue),
        last_(queue, field_components) {}

 private:
  std::vector<double> trace(int component) override;

  const Traces& traces_;
  const Fields& fields_;
  Queue& queue_;
  Buffer<float> last_;
};

}  // namespace warpglass::fdtd
