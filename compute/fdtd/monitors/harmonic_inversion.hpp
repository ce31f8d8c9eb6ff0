#pragma once

#include <array>
#include <span>
#include <vector>

namespace warpglass::fdtd {

struct ResonantMode {
  double frequency;
  double decay;      ///< The rate at which its amplitude falls, in 1/s.
  double amplitude;  ///< Relative to the strongest, at the signal's start.
  double error;      ///< The estimated relative error of its complex frequency.
};

/// Harmonic inversion reads no more of a signal than this.
inline constexpr std::size_t max_inverted_samples = 16'000;

/// The damped sinusoids of a signal in a band, by filter diagonalization (Mandelshtam and Taylor, 1997) in
/// Harminv. Its error estimates fail above a quarter of the sampling rate, so no mode is found there.
std::vector<ResonantMode> invert_harmonics(std::span<const double> signal, double interval,
                                           std::array<double, 2> band);

}  // namespace warpglass::fdtd
