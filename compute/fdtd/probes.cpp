#include "compute/fdtd/probes.hpp"

#include <algorithm>
#include <complex>

#include "compute/fdtd/kernels.hpp"

namespace warpglass::fdtd {
namespace {

constexpr std::array component_names{"ex", "ey", "ez", "hx", "hy", "hz"};
constexpr std::array plot_kinds{"E", "H", "spectrum"};
constexpr std::size_t most_bytes_in_slice = 24'000;
constexpr std::int64_t most_steps_in_slice = 512;

/// The size of a trace's Fourier transform, under the falling half of a Hann window. That half leaves a
/// pulse at the start whole, and still keeps the cut at the end from smearing a resonance.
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

Probes::Probes(const Model& model, Queue& queue)
    : model_(model), queue_(queue), capacity_(most_steps_in_slice) {
  std::vector<Vec3> places;
  for (const Monitor& monitor : model.monitors) {
    if (monitor.kind == Monitor::Kind::probe) {
      names_.push_back(monitor.name);
      places.push_back(model.grid.to_cells(monitor.from).as<float>());
    }
  }
  if (!names_.empty()) {
    capacity_ =
        std::min(capacity_, static_cast<std::int64_t>(most_bytes_in_slice / (sizeof(float) * row_length())));
  }
  places_ = Buffer<Vec3>(queue, places);
  pending_ = Buffer<float>(queue, capacity_ * row_length());
}

void Probes::record(const Fields& fields, std::int64_t /*steps*/) {
  launch(queue_, sampling("monitors", static_cast<double>(row_length())), {static_cast<int>(row_length())},
         SampleProbes{fields, places_.data(), pending_.data() + pending_rows_++ * row_length()});
}

void Probes::flush() {
  const std::vector<float> fresh = pending_.download(0, std::exchange(pending_rows_, 0) * row_length());
  samples_.insert(samples_.end(), fresh.begin(), fresh.end());
}

void Probes::rewind() {
  pending_rows_ = 0;
  samples_.clear();
}

std::vector<double> Probes::times(double unit) const {
  std::vector<double> all(samples_.size() / row_length());
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = static_cast<double>(i + 1) * model_.grid.time_step / unit;
  }
  return all;
}

std::vector<double> Probes::trace(std::size_t probe, int component) const {
  std::vector<double> values;
  values.reserve(samples_.size() / row_length());
  for (std::size_t i = field_components * probe + component; i < samples_.size(); i += row_length()) {
    values.push_back(component < 3 ? samples_[i] : samples_[i] / vacuum_impedance);
  }
  return values;
}

std::vector<std::string> Probes::plot_titles() const {
  std::vector<std::string> titles;
  for (const std::string& name : names_) {
    for (const char* kind : plot_kinds) {
      titles.push_back("Probe " + name + ": " + kind);
    }
  }
  return titles;
}

Plot Probes::plot(std::size_t index) {
  const std::size_t probe = index / plot_kinds.size();
  const auto kind = static_cast<int>(index % plot_kinds.size());
  if (kind == 2) {
    return spectrum(probe);
  }
  Plot plot{.x_label = "Time (ns)", .y_label = kind == 0 ? "E (V/m)" : "H (A/m)", .x = times(1e-9)};
  for (int component = 3 * kind; component < 3 * kind + 3; ++component) {
    plot.series.push_back({component_names.at(component), trace(probe, component)});
  }
  return plot;
}

Plot Probes::spectrum(std::size_t probe) const {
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
  if (low == high) {  // a steady wave
    low *= 0.5;
    high *= 1.5;
  }
  std::vector<double> frequencies;
  for (int i = 0; i < points; ++i) {
    frequencies.push_back(std::lerp(low, high, i / (points - 1.0)));
    plot.x.push_back(1e-9 * frequencies.back());
  }
  for (int axis = 0; axis < 3; ++axis) {
    plot.series.push_back({component_names.at(axis), transform(trace(probe, axis), model_.grid.time_step,
                                                               model_.steps_between_samples(), frequencies)});
  }
  return plot;
}

void Probes::add_results(Results& results) {
  for (std::size_t probe = 0; probe < names_.size(); ++probe) {
    Table& table = results.tables.emplace_back(Table{names_[probe], {{"time_s", "s", times(1)}}});
    for (int component = 0; component < field_components; ++component) {
      table.columns.push_back(
          {component_names.at(component), component < 3 ? "V/m" : "A/m", trace(probe, component)});
    }
  }
}

}  // namespace warpglass::fdtd
