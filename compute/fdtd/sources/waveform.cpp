#include "compute/fdtd/sources/waveform.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <unsupported/Eigen/FFT>

#include "compute/core/math/vec.hpp"

namespace warpglass::fdtd {
namespace {

/// Whether a waveform uses the wider Gaussian, which puts its spectrum's peak at its frequency.
bool is_wide(Shape shape) {
  return shape == Shape::gaussiandotdot || shape == Shape::gaussiandotdotnorm || shape == Shape::ricker;
}

/// gauspulse's envelope is exp(−sharpness · cycles²), which gives it a bandwidth of 50% at −6 dB.
double burst_sharpness() {
  return square(0.5 * pi) / (4 * 0.3 * std::log(10.0));
}

/// The cycles in which the gauspulse envelope rises from −60 dB.
double burst_delay() {
  return std::sqrt(3 * std::log(10.0) / burst_sharpness());
}

}  // namespace

SampledSignal::SampledSignal(std::vector<double> rising_times, std::vector<double> samples)
    : times(std::move(rising_times)), values(std::move(samples)) {
  const std::size_t count = std::bit_ceil(times.size());
  const double interval = (times.back() - times.front()) / static_cast<double>(count - 1);
  std::vector<double> even(4 * count);
  for (std::size_t i = 0; i < count; ++i) {
    even[i] = at(times.front() + static_cast<double>(i) * interval);
  }
  std::vector<std::complex<double>> spectrum;
  Eigen::FFT<double>().fwd(spectrum, even);
  spectrum.resize(even.size() / 2);
  const auto peak =
      std::ranges::max_element(spectrum, {}, [](std::complex<double> value) { return std::abs(value); });
  const auto edge = std::find_if(spectrum.rbegin(), spectrum.rend(), [&](std::complex<double> value) {
                      return std::abs(value) >= 0.01 * std::abs(*peak);
                    }).base();
  const double resolution = 1 / (static_cast<double>(even.size()) * interval);
  band_edge = resolution * static_cast<double>(edge - spectrum.begin());
  peak_frequency = max(resolution * static_cast<double>(peak - spectrum.begin()), band_edge / 3);
}

double SampledSignal::at(double time) const {
  if (time < times.front() || time > times.back()) {
    return 0;
  }
  const std::size_t next = std::upper_bound(times.begin(), times.end() - 1, time) - times.begin();
  return std::lerp(values[next - 1], values[next],
                   (time - times[next - 1]) / (times[next] - times[next - 1]));
}

double Waveform::at(double time) const {
  if (samples) {
    return samples->at(time);
  }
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
      return min(0.25 * cycles, 1.0) * std::sin(2 * pi * cycles);
    case Shape::gauspulse:
      return std::exp(-burst_sharpness() * square(cycles - burst_delay())) *
             std::cos(2 * pi * (cycles - burst_delay()));
    default:
      return time < time_step ? 1 : 0;
  }
}

double Waveform::length() const {
  if (samples) {
    return samples->times.back();
  }
  if (shape == Shape::contsine) {
    return std::numeric_limits<double>::infinity();
  }
  if (shape == Shape::gauspulse) {
    return 2.6 * burst_delay() / frequency;
  }
  return shape == Shape::impulse ? 2 * time_step : (is_wide(shape) ? 3.1 : 2.2) / frequency;
}

double Waveform::band_edge() const {
  if (samples) {
    return samples->band_edge;
  }
  if (shape == Shape::gauspulse) {
    return 1.65 * frequency;
  }
  return (shape == Shape::contsine ? 1 : (is_wide(shape) ? 2.8 : 3.5)) * frequency;
}

}  // namespace warpglass::fdtd
