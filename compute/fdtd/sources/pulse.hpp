#pragma once

#include <complex>
#include <limits>

#include "compute/core/math/vec.hpp"

namespace warpglass::fdtd {

/// A Gaussian-modulated sine with a peak of 1. It has no DC component, so it leaves no charge behind.
struct Pulse {
  /// The pulse is truncated this many widths from its middle, where it is below a float's resolution.
  static constexpr double widths_to_end = 5.5;
  static constexpr double deviations_to_edge = 1.5;  ///< From its spectrum's middle to the ends of its band.

  double center_frequency = 0;
  double width = 0;  ///< The Gaussian's standard deviation, in seconds.
  double scale = 1;
  double middle = 0;  ///< The time at which its middle passes the origin.
  /// Whether the envelope stays at its peak after the middle, which makes a continuous wave.
  bool steady = false;

  /// A pulse whose spectrum is about 10 dB down at both ends of the band.
  static Pulse covering(double low, double high) {
    Pulse pulse{0.5 * (low + high), deviations_to_edge / (pi * (high - low))};
    constexpr int tries = 2000;
    double peak = 0;
    for (int i = 1; i <= tries; ++i) {
      peak = max(peak, pulse.at(0.25 * i / (tries * pulse.center_frequency)));
    }
    pulse.scale = 1 / peak;
    return pulse;
  }

  /// A continuous wave that is ramped up over a few periods.
  static Pulse steady_at(double frequency) {
    return {.center_frequency = frequency, .width = 1 / frequency, .steady = true};
  }

  WG_HOST_DEVICE double half_length() const { return widths_to_end * width; }
  double end() const { return steady ? std::numeric_limits<double>::infinity() : middle + half_length(); }

  WG_HOST_DEVICE double at(double time) const {
    const double since = time - middle;
    if (steady && since >= 0) {
      return std::sin(2 * pi * center_frequency * since);
    }
    if (std::abs(since) >= half_length()) {
      return 0;
    }
    return scale * std::exp(-0.5 * square(since / width)) * std::sin(2 * pi * center_frequency * since);
  }

  /// ∫ pulse(t) exp(−2πi f t) dt
  std::complex<double> spectrum(double frequency) const {
    const auto lobe = [&](double offset) { return std::exp(-0.5 * square(2 * pi * offset * width)); };
    const double size = scale * width * std::sqrt(pi / 2) *
                        (lobe(frequency - center_frequency) - lobe(frequency + center_frequency));
    return std::polar(size, -pi / 2 - 2 * pi * frequency * middle);
  }

  /// The frequency above which the spectrum is below a float's resolution.
  double highest_frequency() const { return center_frequency + widths_to_end / (2 * pi * width); }
};

}  // namespace warpglass::fdtd
