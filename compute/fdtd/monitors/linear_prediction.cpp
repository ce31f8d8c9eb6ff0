#include "compute/fdtd/monitors/linear_prediction.hpp"

#include <Eigen/QR>

#include "compute/core/device/parallel.hpp"

namespace warpglass::fdtd {
namespace {

constexpr int min_order = 3;
constexpr int max_order = 80;
constexpr int max_equations = 1200;

/// Tikhonov damping, at about the fields' rounding, which picks the smallest of the predictors that fit.
constexpr double damping = 1e-7;

}  // namespace

TailFilter fit_tail(std::span<const SentinelRecord> records, int samples, int steps_between_samples) {
  // Each monitor counts alike, however weak its field.
  struct Channel {
    const float* last;
    int stride;
    double weight;
  };
  std::vector<Channel> channels;
  for (const SentinelRecord& record : records) {
    samples = std::min(samples, record.samples());
  }
  for (const SentinelRecord& record : records) {
    std::vector<double> peaks(record.channels);
    const auto recent = record.history.last(static_cast<std::size_t>(samples) * record.channels);
    for (std::size_t i = 0; i < recent.size(); ++i) {
      peaks[i % record.channels] = std::max<double>(peaks[i % record.channels], std::abs(recent[i]));
    }
    const double peak = peaks.empty() ? 0 : *std::max_element(peaks.begin(), peaks.end());
    for (int channel = 0; channel < record.channels; ++channel) {
      if (peaks[channel] > 1e-4 * peak) {
        channels.push_back({&recent[recent.size() - record.channels + channel], record.channels, 1 / peak});
      }
    }
  }

  // A longer record is read at a longer lag, which tells slow decay from none.
  const int lag = std::max(1, samples / (3 * max_order));
  const int order = std::min(max_order, samples / (3 * lag));
  if (order < min_order || channels.empty()) {
    return {};
  }
  const std::int64_t ends = samples - order * lag;
  const auto equations = static_cast<int>(std::min<std::int64_t>(max_equations, ends * std::ssize(channels)));
  Eigen::MatrixXd design = Eigen::MatrixXd::Zero(equations + order, order);
  Eigen::VectorXd targets = Eigen::VectorXd::Zero(design.rows());
  for (int row = 0; row < equations; ++row) {
    // Steps of the golden ratio spread the rows over time, in step with no oscillation.
    const auto back =
        static_cast<std::int64_t>(std::fmod(row * 0.6180339887498949, 1.0) * static_cast<double>(ends));
    const Channel& channel = channels[row % channels.size()];
    for (int j = 0; j <= order; ++j) {
      const double value =
          channel.weight * channel.last[-(back + std::int64_t{order - j} * lag) * channel.stride];
      (j < order ? design(row, j) : targets[row]) = j < order ? value : -value;
    }
  }
  design.bottomRows(order).diagonal().setConstant(damping * targets.norm());
  const Eigen::VectorXd solution = design.colPivHouseholderQr().solve(targets);

  TailFilter tail{.lag = std::int64_t{lag} * steps_between_samples,
                  .coefficients = {solution.begin(), solution.end()}};
  tail.coefficients.push_back(1);
  return tail;
}

std::vector<std::complex<double>> extrapolate(const SentinelRecord& record, TailFilter tail,
                                              std::int64_t step, int steps_between_samples,
                                              double time_step) {
  const std::int64_t span = tail.coefficients.empty() ? 0 : tail.last_step() - tail.first_step;
  tail.first_step = step - span;
  const auto samples = static_cast<int>(span / steps_between_samples);
  const auto recent = record.history.last(static_cast<std::size_t>(samples) * record.channels);
  std::vector<std::complex<double>> phasors = record.sums;
  parallel_for(std::ssize(record.frequencies), 16, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t index = begin; index < end; ++index) {
      const double angle = -2 * pi * record.frequencies[index] * time_step;
      const auto weights = tail.weights(record.frequencies[index], time_step);
      const std::span own = std::span(phasors).subspan(index * record.channels, record.channels);
      const std::complex<double> turn = std::polar(1.0, angle * steps_between_samples);
      std::complex<double> phase = std::polar(1.0, angle * static_cast<double>(tail.first_step));
      for (int sample = 0; sample < samples; ++sample) {
        phase *= turn;
        const std::int64_t at = tail.first_step + std::int64_t{sample + 1} * steps_between_samples;
        const std::complex<double> factor = (weights[tail.stage_at(at)] - 1.0) * phase;
        for (int channel = 0; channel < record.channels; ++channel) {
          own[channel] += factor * static_cast<double>(recent[sample * record.channels + channel]);
        }
      }
      for (std::complex<double>& phasor : own) {
        phasor *= record.scales[index];
      }
    }
  });
  return phasors;
}

}  // namespace warpglass::fdtd
