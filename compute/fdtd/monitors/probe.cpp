#include "compute/fdtd/monitors/probe.hpp"

#include <algorithm>
#include <complex>

#include "compute/core/device/launch.hpp"

namespace warpglass::fdtd {
namespace {

constexpr std::array component_names{"ex", "ey", "ez", "hx", "hy", "hz"};
constexpr std::array plot_kinds{"E", "H", "spectrum"};

/// The magnitude of a trace's Fourier transform, under the falling half of a Hann window. That leaves a pulse
/// at the start whole, and still limits the spectral leakage from the truncated end.
std::vector<double> transform(const std::vector<double>& trace, double time_step, std::size_t stride,
                              const std::vector<double>& frequencies) {
  const double interval = time_step * static_cast<double>(stride);
  std::vector<double> windowed;
  for (std::size_t i = 0; i < trace.size(); i += stride) {
    windowed.push_back(
        trace[i] * square(std::cos(0.5 * pi * static_cast<double>(i) / static_cast<double>(trace.size()))));
  }
  std::vector<double> sizes;
  for (const double frequency : frequencies) {
    // Goertzel's recurrence.
    const double angle = 2 * pi * frequency * interval;
    const double twice_cosine = 2 * std::cos(angle);
    double last = 0;
    double before = 0;
    for (const double value : windowed) {
      before = std::exchange(last, value + twice_cosine * last - before);
    }
    sizes.push_back(interval * std::abs(last - std::polar(1.0, -angle) * before));
  }
  return sizes;
}

}  // namespace

std::vector<double> Probe::times(std::size_t count, double unit) const {
  std::vector<double> all(count);
  for (std::size_t i = 0; i < count; ++i) {
    all[i] = static_cast<double>(i + 1) * model_.grid.time_step / unit;
  }
  return all;
}

/// H at E's time is the mean of the half steps around it, and the last of those is not computed yet.
std::vector<double> Probe::trace(int component) {
  std::vector<double> values = traces_.channel(monitor_, component);
  if (component < 3 || values.empty()) {
    return values;
  }
  for (std::size_t i = 0; i + 1 < values.size(); ++i) {
    values[i] = 0.5 * (values[i] + values[i + 1]) / vacuum_impedance;
  }
  launch(queue_, sampling("plot", field_components), {field_components},
         SampleProbe{fields_, place(), last_.data()});
  last_.merge();
  values.back() = last_.at(component) / vacuum_impedance;
  return values;
}

std::vector<std::string> Probe::plot_titles() const {
  std::vector<std::string> titles;
  titles.reserve(plot_kinds.size());
  for (const char* kind : plot_kinds) {
    titles.push_back("Probe " + monitor_.name + ": " + kind);
  }
  return titles;
}

Plot Probe::plot(std::size_t index) {
  const auto kind = static_cast<int>(index);
  if (kind == 2) {
    return spectrum();
  }
  Plot plot{.x_label = "Time (ns)", .y_label = kind == 0 ? "E (V/m)" : "H (A/m)"};
  for (int component = 3 * kind; component < 3 * kind + 3; ++component) {
    plot.series.push_back({component_names.at(component), trace(component)});
  }
  plot.x = times(plot.series.front().values.size(), 1e-9);
  return plot;
}

Plot Probe::spectrum() {
  constexpr int points = 1001;
  Plot plot{.x_label = "Frequency (GHz)", .y_label = "|E| (V/m/Hz)", .log_y = true};
  if (model_.sources.empty()) {
    return plot;
  }
  double low = model_.sources.front().lowest_frequency;
  double high = low;
  for (const Source& source : model_.sources) {
    low = std::min(low, source.lowest_frequency);
    high = std::max(high, source.highest_frequency);
  }
  if (low == high) {  // a continuous wave
    low *= 0.5;
    high *= 1.5;
  }
  std::vector<double> frequencies;
  for (int i = 0; i < points; ++i) {
    frequencies.push_back(std::lerp(low, high, i / (points - 1.0)));
    plot.x.push_back(1e-9 * frequencies.back());
  }
  for (int axis = 0; axis < 3; ++axis) {
    plot.series.push_back({component_names.at(axis), transform(trace(axis), model_.grid.time_step,
                                                               model_.steps_between_samples(), frequencies)});
  }
  return plot;
}

void Probe::add_results(Results& results) {
  Table& table = results.tables.emplace_back(Table{monitor_.name, {{"time_s", "s"}}});
  for (int component = 0; component < field_components; ++component) {
    table.columns.push_back({component_names.at(component), component < 3 ? "V/m" : "A/m", trace(component)});
  }
  table.columns.front().values = times(table.columns.back().values.size(), 1);
}

}  // namespace warpglass::fdtd
