#include "compute/fdtd/monitors/phasors.hpp"

#include "compute/core/device/launch.hpp"

namespace warpglass::fdtd {

FrequencyMonitor::FrequencyMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue,
                                   std::vector<Lattice> lattices, bool total)
    : model_(model),
      monitor_(monitor),
      queue_(queue),
      lattices_(std::move(lattices)),
      total_(total),
      steps_between_samples_(model.steps_between_samples()),
      device_frequencies_(queue, monitor.frequencies),
      turns_(queue, monitor.frequencies.size()) {
  for (Lattice& lattice : lattices_) {
    lattice.first_row = std::exchange(rows_, rows_ + lattice.counts.x * lattice.counts.y);
    lattice.first_point = std::exchange(points_, points_ + lattice.points());
    longest_row_ = std::max(longest_row_, lattice.counts.z);
  }
  device_lattices_ = Buffer<Lattice>(queue, lattices_);
  sums_ = Buffer<Phasor>(queue, monitor.frequencies.size() * points_);

  // The DFT sums leave out the sampling interval, which could make a weak field underflow.
  const double interval = steps_between_samples_ * model.grid.time_step;
  for (const double frequency : monitor.frequencies) {
    scales_.push_back(
        model.reference() == nullptr ? 0 : interval / model.spectrum(*model.reference(), frequency));
  }
}

void FrequencyMonitor::record(const Fields& fields, std::int64_t steps) {
  const double time = static_cast<double>(steps) * model_.grid.time_step;
  if (steps % steps_between_samples_ != 0 || model_.window(time) == 0) {
    return;
  }
  constexpr double flops_per_turn = 40;  // a sine and a cosine
  launch(queue_,
         {.name = "monitors",
          .bytes = 1.0 * sizeof(Phasor) * turns_.count(),
          .flops = flops_per_turn * turns_.count(),
          .double_share = 1},
         {turns_.count()},
         ComputePhaseFactors{device_frequencies_.data(), time, model_.window(time), turns_.data()});
  const auto sums = static_cast<double>(sums_.size());
  const int groups = divide_rounding_up(turns_.count(), AccumulatePhasors::frequencies_at_once);
  launch(queue_,
         {"monitors", 2 * sizeof(Phasor) * sums + sizeof(float) * static_cast<double>(points_), 4 * sums},
         {longest_row_, rows_ * groups, 2048},
         AccumulatePhasors{fields, device_lattices_.data(), device_lattices_.count(), rows_, points_, total_,
                           turns_.data(), turns_.count(), sums_.data()});
}

void FrequencyMonitor::finish() {
  sums_.merge();
  finished_ = true;
}

void FrequencyMonitor::rewind() {
  sums_.zero();
  finished_ = false;
}

std::vector<std::complex<float>> FrequencyMonitor::download(std::size_t frequency, std::size_t first,
                                                            std::size_t count) const {
  std::vector<std::complex<float>> values(count);
  if (count > 0) {
    queue_.download(values.data(), sums_.data() + frequency * points_ + first, count * sizeof(Phasor));
  }
  const Complex factor = scale(frequency);
  parallel_for(std::ssize(values), 1 << 16, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      values[i] = std::complex<float>(factor * Complex(values[i]));
    }
  });
  return values;
}

std::vector<std::complex<float>> FrequencyMonitor::phasors(std::size_t frequency) const {
  return download(frequency, 0, points_);
}

std::vector<std::complex<float>> FrequencyMonitor::phasors(std::size_t frequency,
                                                           const Lattice& lattice) const {
  return download(frequency, lattice.first_point, lattice.points());
}

Plot FrequencyMonitor::spectrum_plot(std::string y_label) const {
  Plot plot{.x_label = "Frequency (GHz)", .y_label = std::move(y_label)};
  for (const double frequency : monitor_.frequencies) {
    plot.x.push_back(1e-9 * frequency);
  }
  return plot;
}

}  // namespace warpglass::fdtd
