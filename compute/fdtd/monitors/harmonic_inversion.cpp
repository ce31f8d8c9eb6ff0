#include "compute/fdtd/monitors/harmonic_inversion.hpp"

#include <harminv.h>
#include <algorithm>
#include <complex>
#include <memory>
#include <numeric>

#include "compute/fdtd/modes/real_basis.hpp"
#include "compute/fdtd/scene/model.hpp"

// Frequencies here are in cycles a sample, and a mode is exp(−2πi f n − decay n), as in Harminv.

namespace warpglass::fdtd {
namespace {

/// A window has at most this many basis functions, one for every two of the record's Fourier frequencies.
constexpr double max_basis_size = 100;

/// A sinc under a Blackman–Harris window. It is flat within half of `reach` from the centre, and blocks all
/// beyond `reach`.
Phasors band_pass_taps(double center, double reach) {
  Phasors taps(2 * static_cast<std::size_t>(8 / reach));
  for (std::size_t i = 0; i < taps.size(); ++i) {
    const double offset = static_cast<double>(i) - 0.5 * static_cast<double>(taps.size() - 1);
    const double turn = 2 * pi * offset / static_cast<double>(taps.size() - 1);
    const double window =
        0.35875 + 0.48829 * std::cos(turn) + 0.14128 * std::cos(2 * turn) + 0.01168 * std::cos(3 * turn);
    taps[i] = window * std::sin(1.5 * pi * reach * offset) / (pi * offset) *
              std::polar(1.0, 2 * pi * center * offset);
  }
  return taps;
}

/// Modes outside a window would disturb those in it. A filter removes them, and leaves the others'
/// frequencies and decay exact.
std::vector<ResonantMode> modes_in_window(std::span<const double> signal, double center, double reach) {
  const Phasors taps = reach < 0.5 ? band_pass_taps(center, reach) : Phasors{1};
  Phasors samples(signal.size() + 1 - taps.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples[i] = std::inner_product(taps.begin(), taps.end(), &signal[i], std::complex<double>());
  }

  const auto basis_size = static_cast<int>(reach * static_cast<double>(samples.size()));

  const std::unique_ptr<harminv_data_struct, void (*)(harminv_data)> data(
      harminv_data_create(static_cast<int>(samples.size()), samples.data(), center - reach,
                          center + reach * (1 - 2.0 / basis_size), basis_size),
      harminv_data_destroy);
  harminv_solve(data.get());

  std::vector<ResonantMode> modes(harminv_get_num_freqs(data.get()));
  for (int i = 0; i < std::ssize(modes); ++i) {
    std::complex<double> amplitude;
    harminv_get_amplitude(&amplitude, data.get(), i);
    const double frequency = harminv_get_freq(data.get(), i);
    const double decay = harminv_get_decay(data.get(), i);
    modes[i] = {frequency, decay,
                std::abs(amplitude) * std::exp(0.5 * decay * static_cast<double>(taps.size() - 1)),
                harminv_get_freq_error(data.get(), i)};
  }
  return modes;
}

/// A short record is one window, with the negative frequencies. A long one's band is cut into several.
std::vector<ResonantMode> modes_in_band(std::span<const double> signal, double low, double high) {
  const double reach = min(max_basis_size / static_cast<double>(signal.size()), 0.5);
  const int windows = reach < 0.5 ? static_cast<int>(std::ceil((high - low) / reach)) : 1;
  std::vector<ResonantMode> modes;
  for (int window = 0; window < windows; ++window) {
    const double from = std::lerp(low, high, 1.0 * window / windows);
    const double to = std::lerp(low, high, (window + 1.0) / windows);
    std::ranges::copy_if(
        modes_in_window(signal, reach < 0.5 ? 0.5 * (from + to) : 0, reach), std::back_inserter(modes),
        [&](const ResonantMode& mode) { return mode.frequency >= from && mode.frequency < to; });
  }
  return modes;
}

}  // namespace

std::vector<ResonantMode> invert_harmonics(std::span<const double> signal, double interval,
                                           std::array<double, 2> band) {
  constexpr std::size_t fewest_samples = 16;
  signal = signal.first(min(signal.size(), max_inverted_samples));
  double peak = 0;
  for (const double value : signal) {
    peak = max(peak, std::abs(value));
  }
  if (signal.size() < fewest_samples || !(peak > 0) || !std::isfinite(peak)) {
    return {};
  }
  std::vector<double> samples(signal.size());
  std::ranges::transform(signal, samples.begin(), [peak](double value) { return value / peak; });

  // A mode that dies early in a record is lost in the filter, so it is taken from a shorter one.
  constexpr double max_nepers = 30;
  constexpr double max_error = 1e-3;
  constexpr double weakest = 1e-3;
  std::vector<ResonantMode> modes;
  double slowest = -0.05 / static_cast<double>(samples.size());
  for (std::size_t count = samples.size(); slowest < pi; count /= 4) {
    const double fastest =
        static_cast<double>(count) > 2 * max_basis_size ? max_nepers / static_cast<double>(count) : pi;
    for (const ResonantMode& mode :
         modes_in_band(std::span(samples).first(count), band[0] * interval, min(band[1] * interval, 0.25))) {
      if (mode.decay >= slowest && mode.decay < min(fastest, pi * mode.frequency) && mode.error < max_error &&
          mode.amplitude > 0.1 * weakest) {
        modes.push_back(mode);
      }
    }
    slowest = fastest;
  }

  const double strongest =
      modes.empty() ? 0 : std::ranges::max(modes, {}, &ResonantMode::amplitude).amplitude;
  std::erase_if(modes, [&](const ResonantMode& mode) { return mode.amplitude < weakest * strongest; });
  for (ResonantMode& mode : modes) {
    mode = {mode.frequency / interval, mode.decay / interval, mode.amplitude / strongest, mode.error};
  }
  std::ranges::sort(modes, {}, &ResonantMode::frequency);
  return modes;
}

}  // namespace warpglass::fdtd
