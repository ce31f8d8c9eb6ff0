#include "compute/raytracer/film/convergence.hpp"

namespace warpglass::raytracer {

/// The plots' axis is logarithmic, so later passes are recorded ever more rarely.
void Convergence::record(const PassStats& pass_stats, bool is_last) {
  if (passes_.empty() || pass_stats.samples > 1.02 * passes_.back().samples || is_last) {
    passes_.push_back(pass_stats);
  }
}

Plot Convergence::noise_plot(bool against_time) const {
  Plot plot{.x_label = against_time ? "Tracing time (s)" : "Samples a pixel",
            .y_label = "RMS error (% of mean)",
            .log_x = true,
            .log_y = true,
            .series = {{"noise"}}};
  for (const PassStats& pass_stats : passes_) {
    if (pass_stats.samples > 1) {
      plot.x.push_back(against_time ? pass_stats.seconds : pass_stats.samples);
      plot.series[0].values.push_back(
          pass_stats.luminance > 0 ? 100 * std::sqrt(pass_stats.variance) / pass_stats.luminance : 0);
    }
  }
  return plot;
}

Plot Convergence::luminance_plot() const {
  Plot plot{
      .x_label = "Samples a pixel", .y_label = "Luminance (W/m²/sr)", .log_x = true, .series = {{"mean"}}};
  for (const PassStats& pass_stats : passes_) {
    plot.x.push_back(pass_stats.samples);
    plot.series[0].values.push_back(pass_stats.luminance);
  }
  return plot;
}

}  // namespace warpglass::raytracer
