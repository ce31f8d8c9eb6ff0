#pragma once

#include "compute/fdtd/monitors/traces.hpp"

namespace warpglass::fdtd {

/// The total H at one place, at E's time.
struct SampleProbe {
  Fields fields;
  Vec3 place;
  float* samples;

  WG_HOST_DEVICE void operator()(int axis) const { samples[axis] = fields.at(3 + axis, place, true); }
};

/// The total field at one point, over time.
class Probe final : public Recorder {
 public:
  Probe(const Model& model, const Monitor& monitor, const Traces& traces, const Fields& fields, Queue& queue);

  std::vector<std::string> plot_titles() const override;
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 private:
  std::vector<double> times(std::size_t count, double unit) const;

  /// In V/m or A/m.
  std::vector<double> trace(int component);
  Plot spectrum();

  const Model& model_;
  const Monitor& monitor_;
  const Traces& traces_;
  const Fields& fields_;
  Queue& queue_;
  Buffer<float> last_h_;
};

}  // namespace warpglass::fdtd
