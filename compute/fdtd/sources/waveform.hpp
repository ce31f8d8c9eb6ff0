#pragma once

#include <cstdint>

namespace warpglass::fdtd {

/// The first two are a Pulse. The others are as gprMax defines them, by one frequency.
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
};

struct Waveform {
  Shape shape = Shape::pulse;
  double frequency = 0;
  double time_step = 0;  ///< How long an impulse lasts.

  double at(double time) const;

  /// The time after which it is below a float's resolution. Infinite if it never is.
  double length() const;

  /// The frequency at which its spectrum has fallen by about 40 dB.
  double band_edge() const;
};

}  // namespace warpglass::fdtd
