#pragma once

#include "compute/fdtd/monitors/phasors.hpp"
#include "compute/fdtd/results/plots.hpp"

namespace warpglass::fdtd {

/// |E| at some of a line's points and frequencies, for its plot.
struct PhasorMagnitudes {
  const Phasor* sums;
  int points;
  int point_stride;
  int frequency_stride;
  int points_kept;
  double* magnitudes;

  WG_HOST_DEVICE void operator()(int point, int frequency) const {
    const Phasor* e = sums + std::size_t{3} * frequency * frequency_stride * points +
                      static_cast<std::size_t>(point) * point_stride;
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis, e += points) {
      sum += square<double>(e->re) + square<double>(e->im);
    }
    magnitudes[frequency * points_kept + point] = std::sqrt(sum);
  }
};

/// Records E's phasor along a line.
class LineMonitor final : public FrequencyMonitor {
 public:
  LineMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue);

  std::vector<std::string> plot_titles() const override { return {line_title(monitor_.name)}; }
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 private:
  Buffer<double> plotted_;
};

}  // namespace warpglass::fdtd
