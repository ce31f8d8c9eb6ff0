#include "compute/fdtd/monitors/resonance.hpp"

#include <harminv.h>
#include <algorithm>
#include <complex>

#include "compute/core/device/shared_library.hpp"
#include "compute/fdtd/results/plots.hpp"

namespace warpglass::fdtd {
namespace {

/// It brings LAPACK and its threads, so it is loaded only for the scenes that need it.
const SharedLibrary& harminv_library() {
  static const SharedLibrary library({"libharminv.so.3"});
  return library;
}

std::vector<Sentinel> components_at(Vec3 place) {
  std::vector<Sentinel> all(field_components);
  for (int component = 0; component < field_components; ++component) {
    all[component] = {component, place, 0};
  }
  return all;
}

}  // namespace

std::vector<ResonantMode> invert_harmonics(const std::vector<double>& signal, double interval,
                                           std::array<double, 2> band) {
  constexpr std::size_t fewest_samples = 16;
  double peak = 0;
  for (const double value : signal) {
    peak = max(peak, std::abs(value));
  }
  if (signal.size() < fewest_samples || !(peak > 0) || !std::isfinite(peak)) {
    return {};
  }
  std::vector<std::complex<double>> samples(signal.size());
  std::ranges::transform(signal, samples.begin(), [peak](double value) { return value / peak; });

  // The window is wider than the band, since modes just outside it disturb those at its ends.
  const double margin = 0.1 * (band[1] - band[0]);
  const double low = max(band[0] - margin, 0.5 * band[0]) * interval;
  const double high = min((band[1] + margin) * interval, 0.5);
  const auto basis_size =
      static_cast<int>(clamped(0.55 * (high - low) * static_cast<double>(signal.size()), 8.0, 200.0));
  const SharedLibrary& library = harminv_library();
  const std::unique_ptr<harminv_data_struct, void (*)(harminv_data)> data(
      WG_LOADED(library, harminv_data_create)(static_cast<int>(samples.size()), samples.data(), low, high,
                                              basis_size),
      WG_LOADED(library, harminv_data_destroy));
  WG_LOADED(library, harminv_solve)(data.get());

  constexpr double max_error = 1e-3;
  constexpr double weakest = 1e-3;
  std::vector<ResonantMode> modes;
  double strongest = 0;
  for (int i = 0; i < WG_LOADED(library, harminv_get_num_freqs)(data.get()); ++i) {
    std::complex<double> amplitude;
    WG_LOADED(library, harminv_get_amplitude)(&amplitude, data.get(), i);
    const ResonantMode mode{WG_LOADED(library, harminv_get_freq)(data.get(), i) / interval,
                            WG_LOADED(library, harminv_get_decay)(data.get(), i) / interval,
                            std::abs(amplitude), WG_LOADED(library, harminv_get_freq_error)(data.get(), i)};
    const bool is_passive = mode.decay * interval * static_cast<double>(signal.size()) > -0.05;
    if (mode.frequency >= band[0] && mode.frequency <= band[1] && mode.error < max_error && is_passive &&
        mode.decay < pi * mode.frequency && mode.amplitude > 0.1 * weakest) {
      modes.push_back(mode);
      strongest = max(strongest, mode.amplitude);
    }
  }
  std::erase_if(modes, [&](const ResonantMode& mode) { return mode.amplitude < weakest * strongest; });
  for (ResonantMode& mode : modes) {
    mode.amplitude /= strongest;
  }
  std::ranges::sort(modes, {}, &ResonantMode::frequency);
  return modes;
}

ResonanceMonitor::ResonanceMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue)
    : model_(model),
      monitor_(monitor),
      interval_(model.steps_between_samples()),
      quiet_time_(model.quiet_time()),
      samples_(queue, components_at(model.lines.to_cells(monitor.from).as<float>())) {
  harminv_library();
}

void ResonanceMonitor::record(const Fields& fields, std::int64_t steps) {
  if (steps % interval_ == 0 && static_cast<double>(steps) * model_.grid.time_step >= quiet_time_) {
    samples_.record(fields, true);
  }
}

void ResonanceMonitor::rewind() {
  samples_.clear();
  modes_.clear();
  agreements_ = 0;
}

void ResonanceMonitor::serialize(StateArchive& archive) {
  samples_.serialize(archive);
  archive.list(modes_);
  archive.value(agreements_);
}

/// The components are mixed with unrelated weights, so that no mode's cancel. Differences remove a static
/// field.
std::vector<ResonantMode> ResonanceMonitor::find_modes() {
  constexpr std::array<double, field_components> weights{1,         0.8191725, 0.6710436,
                                                         0.9497005, 0.7548777, 0.5698403};
  const std::span<const float> history = samples_.history();
  std::vector<double> signal(max<std::size_t>(history.size() / field_components, 1) - 1);
  for (std::size_t i = 0; i < field_components * signal.size(); ++i) {
    signal[i / field_components] +=
        weights.at(i % field_components) * (1.0 * history[i + field_components] - history[i]);
  }
  return invert_harmonics(signal, interval_ * model_.grid.time_step, monitor_.band);
}

bool ResonanceMonitor::has_settled(double tolerance) {
  const std::vector<ResonantMode> before = std::exchange(modes_, find_modes());
  const auto is_among = [tolerance](const std::vector<ResonantMode>& others) {
    return [&others, tolerance](const ResonantMode& mode) {
      // A mode with a Q above 10,000 is held as closely as one with that Q.
      const double allowed = tolerance * max(mode.decay, 1e-4 * pi * mode.frequency);
      return mode.amplitude < 0.01 || std::ranges::any_of(
                                          others,
                                          [&](const ResonantMode& other) {
                                            return std::hypot(2 * pi * (other.frequency - mode.frequency),
                                                              other.decay - mode.decay) < allowed;
                                          });
    };
  };
  const bool agrees = !modes_.empty() && std::ranges::all_of(modes_, is_among(before)) &&
                      std::ranges::all_of(before, is_among(modes_));
  agreements_ = agrees ? agreements_ + 1 : 0;
  return agreements_ >= 2;
}

Table ResonanceMonitor::table_of(const std::vector<ResonantMode>& modes) const {
  Table table{
      monitor_.name,
      {{"frequency_hz", "Hz"}, {"q", "1"}, {"decay_per_s", "1/s"}, {"amplitude", "1"}, {"error", "1"}}};
  constexpr double highest_q = 1e9;  // stands for a decay that is too slow to see
  for (const ResonantMode& mode : modes) {
    const double q = pi * mode.frequency / max(mode.decay, pi * mode.frequency / highest_q);
    const std::array row{mode.frequency, q, max(mode.decay, 0.0), mode.amplitude, mode.error};
    for (std::size_t i = 0; i < row.size(); ++i) {
      table.columns[i].values.push_back(row.at(i));
    }
  }
  return table;
}

std::vector<std::string> ResonanceMonitor::plot_titles() const {
  return {resonance_title(monitor_.name)};
}

Plot ResonanceMonitor::plot(std::size_t /*index*/) {
  return resonance_plot(columns_of(table_of(modes_)));
}

}  // namespace warpglass::fdtd
