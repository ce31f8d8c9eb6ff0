#include "compute/fdtd/waveform.hpp"

#include <limits>

#include "compute/core/vec.hpp"

namespace warpglass::fdtd {
namespace {

/// These have a wider Gaussian, so that their spectra peak at the waveform's frequency.
bool is_wide(Shape shape) {
  return shape == Shape::gaussiandotdot || shape == Shape::gaussiandotdotnorm || shape == Shape::ricker;
}

}  // namespace

double Waveform::at(double time) const {
  const double sharpness = (is_wide(shape) ? 1 : 2) * square(pi * frequency);
  const double since = time - (is_wide(shape) ? std::sqrt(2.0) : 1) / frequency;
  const double bell = std::exp(-sharpness * square(since));
  const double slope = -2 * sharpness * since * bell;
  const double hat = (1 - 2 * sharpness * square(since)) * bell;
  const double cycles = frequency * time;
  switch (shape) {
    case Shape::gaussian:
      return bell;
    case Shape::gaussiandot:
    case Shape::gaussianprime:
      return slope;
    case Shape::gaussiandotnorm:
      return slope * std::sqrt(std::exp(1.0) / (2 * sharpness));
    case Shape::gaussiandotdot:
    case Shape::gaussiandoubleprime:
      return -2 * sharpness * hat;
    case Shape::gaussiandotdotnorm:
      return -hat;
    case Shape::ricker:
      return hat;
    case Shape::sine:
      return cycles > 1 ? 0 : std::sin(2 * pi * cycles);
    case Shape::contsine:
      return lesser(0.25 * cycles, 1.0) * std::sin(2 * pi * cycles);
    default:
      return time < time_step ? 1 : 0;
  }
}

double Waveform::length() const {
  if (shape == Shape::contsine) {
    return std::numeric_limits<double>::infinity();
  }
  return shape == Shape::impulse ? 2 * time_step : (is_wide(shape) ? 3.1 : 2.2) / frequency;
}

double Waveform::band_edge() const {
  return (shape == Shape::contsine ? 1 : (is_wide(shape) ? 2.8 : 3.5)) * frequency;
}

}  // namespace warpglass::fdtd
