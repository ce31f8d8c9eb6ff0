#include "compute/fdtd/sources/tabulated_wave.hpp"

#include <bit>
#include <unsupported/Eigen/FFT>

#include "compute/core/device/parallel.hpp"

namespace warpglass::fdtd {
namespace {

/// The share of a waveform's peak below which it counts as over, and that of a spectrum's.
constexpr double silence = 2e-6;
constexpr double spectral_floor = 1e-8;

/// A table grows for ringing layers only up to this.
constexpr double max_table_bytes = 4e8;

double sample_interval(const Source& source) {
  return 1 / (samples_per_period * source.highest_frequency);
}

/// The pulse and as much silence after it, or a steady wave that rises, stays and falls again.
double first_length(const Source& source) {
  return std::exp2(std::ceil(
      std::log2((source.pulse.steady ? 8 : 3) * source.pulse.half_length() / sample_interval(source))));
}

/// The signal's spectrum. A steady wave is turned off half way, so that the table can be periodic.
std::vector<std::complex<double>> spectrum_of(const Source& source, double origin, int length) {
  const double interval = sample_interval(source);
  std::vector<double> signal(length);
  for (int i = 0; i < length; ++i) {
    const double falling =
        source.pulse.steady ? max(i - 0.5 * length, 0.0) * interval / source.pulse.width : 0;
    signal[i] = source.amplitude * source.pulse.at(origin + i * interval) * std::exp(-0.5 * square(falling));
  }
  std::vector<std::complex<double>> spectrum;
  Eigen::FFT<double> fft;
  fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  fft.fwd(spectrum, signal);
  return spectrum;
}

/// Waveforms as [component][node][sample], without the components that are zero.
struct Waveforms {
  std::array<int, field_components> first_rows{};
  std::vector<float> values;
  int length = 0;

  /// The largest magnitude at each sample, over the largest of all.
  std::vector<float> envelope() const {
    std::vector<float> largest(length);
    for (std::size_t first = 0; first < values.size(); first += length) {
      for (int i = 0; i < length; ++i) {
        largest[i] = max(largest[i], std::abs(values[first + i]));
      }
    }
    const float peak =
        max(*std::max_element(largest.begin(), largest.end()), std::numeric_limits<float>::min());
    for (float& value : largest) {
      value /= peak;
    }
    return largest;
  }
};

/// The field at each frequency of the spectrum, less each node's delay. The free wave has the source's
/// amplitude and phase at the node that is nearest to the origin.
std::vector<LayeredWave::Column> solve_all(const FieldModel& model, const Source& source,
                                           const LayeredWave& wave, const LayeredWave& free, int axis,
                                           const std::vector<std::complex<double>>& spectrum) {
  double peak = 0;
  for (const std::complex<double> value : spectrum) {
    peak = max(peak, std::abs(value));
  }
  const Axis& lines = model.lines[axis];
  const int reference = clamped(nearest_node(model.lines.to_cells(Vec3d{}))[axis], model.interior().low[axis],
                                model.interior().high[axis]);
  const Vec3d tangential = source.polarization - source.polarization[axis] * unit_vector<double>(axis);
  std::vector<LayeredWave::Column> columns(spectrum.size());
  parallel_for(std::ssize(spectrum), 4, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t bin = max<std::int64_t>(begin, 1); bin < end; ++bin) {
      const double frequency =
          static_cast<double>(bin) / (2 * static_cast<double>(spectrum.size() - 1) * sample_interval(source));
      if (std::abs(spectrum[bin]) <= spectral_floor * peak || wave.passband(frequency) == 0) {
        continue;
      }
      columns[bin] = wave.solve(frequency);
      const auto alone = &wave == &free ? columns[bin][reference] : free.solve(frequency)[reference];
      const std::complex<double> scale =
          spectrum[bin] * wave.passband(frequency) * dot(tangential, tangential) /
          (tangential.x * alone[0] + tangential.y * alone[1] + tangential.z * alone[2]);
      const double wavenumber = 2 * pi * frequency * source.direction[axis] / model.wave_speed();
      for (int node = 0; node <= lines.cells(); ++node) {
        const std::complex<double> factor =
            scale * std::polar(1.0, wavenumber * (lines.position(node) - lines.position(reference)));
        for (std::complex<double>& value : columns[bin][node]) {
          value *= factor;
        }
      }
    }
  });
  return columns;
}

Waveforms synthesize(const std::vector<LayeredWave::Column>& columns, int nodes) {
  Waveforms waveforms{.length = 2 * (static_cast<int>(columns.size()) - 1)};
  std::vector<int> components;
  for (int component = 0; component < field_components; ++component) {
    const auto has_some = [&](const LayeredWave::Column& column) {
      return std::ranges::any_of(column, [&](const auto& field) { return field.at(component) != 0.0; });
    };
    waveforms.first_rows.at(component) = -1;
    if (std::ranges::any_of(columns, has_some)) {
      waveforms.first_rows.at(component) = static_cast<int>(components.size()) * nodes;
      components.push_back(component);
    }
  }
  waveforms.values.resize(components.size() * nodes * waveforms.length);
  parallel_for(std::ssize(components) * nodes, 32, [&](std::int64_t begin, std::int64_t end) {
    Eigen::FFT<double> fft;
    fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
    std::vector<std::complex<double>> spectrum(columns.size());
    std::vector<double> signal;
    for (std::int64_t row = begin; row < end; ++row) {
      for (std::size_t bin = 0; bin < columns.size(); ++bin) {
        spectrum[bin] = columns[bin].empty() ? 0 : columns[bin][row % nodes].at(components[row / nodes]);
      }
      fft.inv(signal, spectrum);
      std::ranges::transform(signal, waveforms.values.begin() + row * waveforms.length,
                             [](double value) { return static_cast<float>(value); });
    }
  });
  return waveforms;
}

}  // namespace

double TabulatedWave::bytes(const FieldModel& model, const Source& source) {
  const WaveLayout layout(model, source);
  const double components = std::abs(source.direction[layout.axis]) == 1 ? 4 : field_components;
  return 2 * sizeof(float) * components * (model.grid.cells[layout.axis] + 1) * first_length(source);
}

TabulatedWave::TabulatedWave(const FieldModel& model, const Source& source,
                             const std::array<PmlGrading, 3>& gradings, Queue& queue)
    : model_(model), source_(source), interval_(sample_interval(source)) {
  const WaveLayout layout(model, source);

  // In a dense background, a layer may carry the wave ahead of its front.
  const double lead = layout.layers.empty()
                          ? 0
                          : model.region().size()[layout.axis] * (1 / model.wave_speed() - 1 / light_speed);
  origin_ = source.pulse.middle - source.pulse.half_length() - lead - 4 * interval_;
  wave_ = {.axis = layout.axis,
           .cells = model.grid.cells,
           .low = layout.low,
           .high = layout.high,
           .half_step = std::llround(0.5 * model.grid.time_step / interval_ * one_table_sample)};

  const LayeredWave free(model, source, layout, {}, nullptr);
  const LayeredWave background(model, source, layout, layout.layers,
                               layout.ends_as_grid ? &gradings.at(layout.axis) : nullptr);
  const bool is_plain = layout.layers.empty() && !layout.ends_as_grid;
  wave_.background = tabulate(is_plain ? free : background, free, layout, queue);
  wave_.free = is_plain ? wave_.background : tabulate(free, free, layout, queue);

  add_delays(queue);
  has_layers_ = !layout.layers.empty();
  start_ = origin_ - model.lead_time(source);
  end_ = source.pulse.steady ? std::numeric_limits<double>::infinity()
                             : origin_ + max(wave_.background.length, wave_.free.length) * interval_ +
                                   model.lead_time(source);
}

WaveTable TabulatedWave::tabulate(const LayeredWave& wave, const LayeredWave& free, const WaveLayout& layout,
                                  Queue& queue) {
  const int nodes = model_.grid.cells[layout.axis] + 1;
  const double crossing =
      layout.layers.empty() && !layout.ends_as_grid ? 0 : 2 * model_.lead_time(source_) / interval_;
  const auto shortest = static_cast<int>(first_length(source_));
  Waveforms waveforms;
  std::vector<float> envelope;
  double left = 0;
  for (int length = shortest;; length *= 2) {
    const bool is_last = 2.0 * sizeof(float) * field_components * nodes * length > max_table_bytes;
    if (length < 4 * crossing && !is_last) {
      continue;  // an echo would wrap around unseen
    }
    waveforms = synthesize(
        solve_all(model_, source_, wave, free, layout.axis, spectrum_of(source_, origin_, length)), nodes);
    envelope = waveforms.envelope();
    const double before =
        std::exchange(left, *std::max_element(envelope.end() - length / 4, envelope.end() - length / 32));
    if (left < silence || is_last || (left < 1e-4 && before > 0 && left > 0.3 * before)) {
      break;
    }
  }
  truncation_ = max(truncation_, left);

  int kept = source_.pulse.steady ? waveforms.length / 2 - samples_per_period
                                  : waveforms.length - waveforms.length / 32;
  while (!source_.pulse.steady && kept > 8 && envelope[kept - 4] < max(0.05 * silence, left)) {
    --kept;
  }
  std::vector<float> values;
  for (auto row = waveforms.values.begin(); row != waveforms.values.end(); row += waveforms.length) {
    values.insert(values.end(), row, row + kept);
  }
  return {tables_.emplace_back(queue, values).data(), waveforms.first_rows, kept, source_.pulse.steady};
}

TableTime TabulatedWave::delay_along(int axis, int half_cell) const {
  const double place = axis == wave_.axis ? half_cell >> 1 : 0.5 * half_cell;
  const double delay = source_.direction[axis] * model_.lines[axis].position(place) / model_.wave_speed();
  return std::llround(delay / interval_ * one_table_sample);
}

void TabulatedWave::add_delays(Queue& queue) {
  constexpr int margin = 2;
  for (int axis = 0; axis < 3; ++axis) {
    if (source_.direction[axis] == 0) {
      continue;
    }
    std::vector<TableTime> delays;
    for (int half_cell = -margin; half_cell <= 2 * model_.grid.cells[axis] + margin; ++half_cell) {
      delays.push_back(delay_along(axis, half_cell));
    }
    delays_.at(axis) = Buffer<TableTime>(queue, delays);
    wave_.delays.at(axis) = delays_.at(axis).data() + margin;
  }
}

PlaneWave TabulatedWave::at(std::int64_t step, double frequency) const {
  PlaneWave wave = wave_;
  wave.now = 2 * wave.half_step * step - std::llround(origin_ / interval_ * one_table_sample);
  wave.quarter_period = frequency > 0 ? std::llround(0.25 / (frequency * interval_) * one_table_sample) : 0;
  return wave;
}

}  // namespace warpglass::fdtd
