#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace warpglass::fdtd {

/// The first two are a Pulse. The last is sampled, and the others are as gprMax defines them, by one
/// frequency.
enum class Shape : std::uint8_t {
  pulse,
  steady,
  gaussian,
  gaussiandot,
  gaussiandotnorm,
  gaussiandotdot,
  gaussiandotdotnorm,
  gaussianprime,
  gaussiandoubleprime,
  ricker,
  sine,
  contsine,
  impulse,
  gauspulse,
  file,
};

/// A signal that is linear between its samples, and zero outside them.
struct SampledSignal {
  std::vector<double> times;
  std::vector<double> values;
  /// The frequency of its spectrum's peak or, if that is lower, a third of the one at which it has fallen by
  /// 40 dB.
  double peak_frequency = 0;
  double band_edge = 0;

  SampledSignal(std::vector<double> rising_times, std::vector<double> samples);
  std::size_t bytes() const { return 2 * sizeof(double) * times.size(); }
  double at(double time) const;
};

struct Waveform {
  Shape shape = Shape::pulse;
  double frequency = 0;
  double time_step = 0;  ///< How long an impulse lasts.

  std::shared_ptr<const SampledSignal> samples;

  double at(double time) const;

  /// The time after which it is below a float's resolution. Infinite if it never is.
  double length() const;

  /// The frequency at which its spectrum has fallen by about 40 dB.
  double band_edge() const;
};

}  // namespace warpglass::fdtd
