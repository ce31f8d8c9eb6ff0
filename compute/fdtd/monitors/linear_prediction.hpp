#pragma once

#include <complex>
#include <span>
#include <vector>

#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// The recent history of a few of a monitor's points, which stand for all of them.
struct SentinelRecord {
  int channels = 0;
  std::span<const float> history;  ///< [sample][channel], up to the current time step.
  std::vector<double> frequencies;
  std::vector<std::complex<double>> scales;  ///< For each frequency, from a DFT sum to a phasor.
  std::vector<std::complex<double>> sums;    ///< The DFT sums so far, as [frequency][channel].

  int samples() const { return channels > 0 ? static_cast<int>(history.size()) / channels : 0; }
};

/// Fits one linear predictor (Prony's method) to the last `samples` of all records, by least squares. Once
/// the sources have ended, every point rings with the same few modes. It has no coefficients if there are too
/// few samples.
TailFilter fit_tail(std::span<const SentinelRecord> records, int samples, int steps_between_samples);

/// A record's phasors with the predicted tail added, as [frequency][channel]. Its last sample is at `step`.
std::vector<std::complex<double>> extrapolate(const SentinelRecord& record, TailFilter tail,
                                              std::int64_t step, int steps_between_samples, double time_step);

}  // namespace warpglass::fdtd
