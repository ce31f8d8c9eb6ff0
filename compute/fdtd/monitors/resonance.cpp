#include "compute/fdtd/monitors/resonance.hpp"

#include <algorithm>

#include "compute/fdtd/results/plots.hpp"

namespace warpglass::fdtd {
namespace {

std::vector<Sentinel> components_at(Vec3 place) {
  std::vector<Sentinel> all(field_components);
  for (int component = 0; component < field_components; ++component) {
    all[component] = {component, place, 0};
  }
  return all;
}

}  // namespace

/// Harmonic inversion needs four samples in a period, which is twice as many as a DFT does.
ResonanceMonitor::ResonanceMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue)
    : model_(model),
      monitor_(monitor),
      interval_(max(1, model.steps_between_samples() / 4 * 2)),
      quiet_time_(model.quiet_time()),
      samples_(queue, components_at(model.lines.to_cells(monitor.from).as<float>())) {}

void ResonanceMonitor::record(const Fields& fields, std::int64_t steps) {
  const double sample = (static_cast<double>(steps) - quiet_time_ / model_.grid.time_step) / interval_;
  if (steps % interval_ == 0 && sample >= 0 && sample < max_inverted_samples) {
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
