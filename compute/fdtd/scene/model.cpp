#include "compute/fdtd/scene/model.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpglass::fdtd {
namespace {

/// A Hann window of whole periods rejects a sine's negative frequency, and any static field, exactly.
constexpr double periods_in_window = 4;

}  // namespace

double Source::signal(double time) const {
  if (uses_pulse()) {
    return pulse.at(time);
  }
  return time >= start && time <= stop ? waveform.at(time - start) : 0;
}

double FieldModel::lead_time(const Source& source) const {
  const Vec3d way = source.direction;
  double cells = 0;
  for (int axis = 0; axis < 3; ++axis) {
    cells += std::abs(way[axis]) * std::max(grid.middle()[axis], grid.cells[axis] - grid.middle()[axis]);
  }
  return (grid.cell * cells + std::abs(dot(way, grid.center))) / wave_speed();
}

double FieldModel::quiet_time() const {
  double time = 0;
  for (const Source& source : sources) {
    time = std::max(time, source.amplitude != 0 ? source.end() + lead_time(source) : 0);
  }
  return time;
}

int FieldModel::steps_between_samples() const {
  double highest = 0;
  for (const Source& source : sources) {
    const double own = source.uses_pulse() ? source.pulse.highest_frequency() : 8 * source.highest_frequency;
    highest = std::max(highest, source.pulse.steady ? 2 * own : own);
  }
  for (const Monitor& monitor : monitors) {
    for (const double frequency : monitor.frequencies) {
      highest = std::max(highest, frequency);
    }
  }
  // The count is even, since the GPU takes two time steps at a time.
  const int steps = static_cast<int>(clamped(0.5 / (highest * grid.time_step), 1.0, 64.0));
  return std::max(1, steps / 2 * 2);
}

std::array<double, 2> FieldModel::band() const {
  constexpr double widest_ratio = 100;
  double low = std::numeric_limits<double>::infinity();
  double high = 0;
  for (const Source& source : sources) {
    if (source.amplitude != 0) {
      low = std::min(low, source.lowest_frequency > 0 ? source.lowest_frequency
                                                      : source.highest_frequency / widest_ratio);
      high = std::max(high, source.highest_frequency);
    }
  }
  for (const Monitor& monitor : monitors) {
    for (const double frequency : monitor.frequencies) {
      low = std::min(low, frequency);
      high = std::max(high, frequency);
    }
  }
  const double well_resolved = light_speed / (100 * grid.cell);
  return high > 0 ? std::array{low, high} : std::array{well_resolved, well_resolved};
}

const Source* FieldModel::reference() const {
  const auto found = std::find_if(sources.begin(), sources.end(),
                                  [](const Source& source) { return source.amplitude != 0; });
  return found == sources.end() ? nullptr : &*found;
}

double FieldModel::window_start() const {
  return static_cast<double>(steps) * grid.time_step -
         periods_in_window / reference()->pulse.center_frequency;
}

double FieldModel::window(double time) const {
  if (reference() == nullptr || !reference()->pulse.steady) {
    return 1;
  }
  const double share = (time - window_start()) * reference()->pulse.center_frequency / periods_in_window;
  return share > 0 ? square(std::sin(pi * share)) : 0;
}

std::complex<double> FieldModel::spectrum(const Source& source, double frequency) const {
  if (source.pulse.steady) {
    return std::polar(0.25 * periods_in_window / frequency,
                      -pi / 2 - 2 * pi * frequency * source.pulse.middle);
  }
  if (source.uses_pulse()) {
    return source.pulse.spectrum(frequency);
  }
  constexpr int samples = 2000;
  const double interval = (source.end() - source.start) / samples;
  std::complex<double> sum;
  for (int i = 0; i < samples; ++i) {
    const double time = source.start + (i + 0.5) * interval;
    sum += source.signal(time) * std::polar(interval, -2 * pi * frequency * time);
  }
  return sum;
}

bool FieldModel::reaches_pml(const Object& object, int axis, bool high) const {
  constexpr double rounding = 1e-6;
  return high ? grid.high_layers()[axis] > 0 && object.bounds.high[axis] > interior().high[axis] + rounding
              : grid.layers[axis] > 0 && object.bounds.low[axis] < interior().low[axis] - rounding;
}

std::string describe_grid(Vec3d cells) {
  return fmt::format("a grid of {:.0f}×{:.0f}×{:.0f} cells", cells.x, cells.y, cells.z);
}

}  // namespace warpglass::fdtd
