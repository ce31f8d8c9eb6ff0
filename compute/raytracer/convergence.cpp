#include "compute/raytracer/convergence.hpp"

namespace warpglass::raytracer {

/// The plots' axis is logarithmic, so later passes are kept ever more rarely.
void Convergence::record(const Milestone& milestone, bool is_last) {
  if (milestones_.empty() || milestone.samples > 1.02 * milestones_.back().samples || is_last) {
    milestones_.push_back(milestone);
  }
}

Plot Convergence::noise_plot(bool against_time) const {
  Plot plot{.x_label = against_time ? "Tracing time (s)" : "Samples a pixel",
            .y_label = "RMS error (% of mean)",
            .log_x = true,
            .log_y = true,
            .series = {{"noise"}}};
  for (const Milestone& milestone : milestones_) {
    if (milestone.samples > 1) {
      plot.x.push_back(against_time ? milestone.seconds : milestone.samples);
      plot.series[0].values.push_back(
          milestone.luminance > 0 ? 100 * std::sqrt(milestone.variance) / milestone.luminance : 0);
    }
  }
  return plot;
}

Plot Convergence::luminance_plot() const {
  Plot plot{
      .x_label = "Samples a pixel", .y_label = "Luminance (W/m²/sr)", .log_x = true, .series = {{"mean"}}};
  for (const Milestone& milestone : milestones_) {
    plot.x.push_back(milestone.samples);
    plot.series[0].values.push_back(milestone.luminance);
  }
  return plot;
}

}  // namespace warpglass::raytracer
