#include "compute/fdtd/monitors/phasors.hpp"

#include "compute/core/device/launch.hpp"

namespace warpglass::fdtd {

FrequencyMonitor::FrequencyMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue,
                                   std::vector<Lattice> lattices, bool total, const std::vector<Vec3>& places)
    : model_(model),
      monitor_(monitor),
      queue_(queue),
      lattices_(std::move(lattices)),
      total_(total),
      quiet_time_(model.quiet_time()),
      places_(queue, places),
      own_weights_(queue, monitor.frequencies.size()),
      steps_between_samples_(model.steps_between_samples()),
      device_frequencies_(queue, monitor.frequencies),
      turns_(queue, monitor.frequencies.size()) {
  for (Lattice& lattice : lattices_) {
    lattice.first_row = std::exchange(rows_, rows_ + lattice.counts.x * lattice.counts.y);
    lattice.first_point = std::exchange(points_, points_ + lattice.points());
    longest_row_ = std::max(longest_row_, lattice.counts.z);
  }
  recorded_points_ = static_cast<double>(points_);
  choose_sentinels(places);
  for (Lattice& lattice : lattices_) {
    lattice.places = places.empty() ? nullptr : places_.data();
  }
  device_lattices_ = Buffer<Lattice>(queue, lattices_);
  sums_ = Buffer<Phasor>(queue, monitor.frequencies.size() * points_);

  // The DFT sums leave out the sampling interval, which could make a weak field underflow.
  const double interval = steps_between_samples_ * model.grid.time_step;
  for (const double frequency : monitor.frequencies) {
    scales_.push_back(reference() == nullptr ? 0 : interval / model.spectrum(*reference(), frequency));
  }
}

/// Steps of the golden ratio spread them over the points, in step with no lattice.
void FrequencyMonitor::choose_sentinels(const std::vector<Vec3>& places) {
  constexpr std::size_t most = 32;
  constexpr std::size_t in_all_monitors = 512;
  const std::size_t count =
      std::min(points_, clamped<std::size_t>(in_all_monitors / (model_.monitors.size() + 1), 3, most));
  std::vector<Sentinel> chosen;
  for (std::size_t i = 0; i < count; ++i) {
    const double share = std::fmod((static_cast<double>(i) + 0.5) * 0.6180339887498949, 1.0);
    const std::size_t point =
        count == points_ ? i : static_cast<std::size_t>(share * static_cast<double>(points_));
    const Lattice& lattice = lattice_of(point);
    const auto row = static_cast<int>((point - lattice.first_point) / lattice.counts.z);
    const auto along = static_cast<int>((point - lattice.first_point) % lattice.counts.z);
    chosen.push_back({lattice.component, places.empty() ? lattice.place(row, along) : places[along], point});
  }
  sentinels_ = Sentinels(queue_, chosen);
}

void FrequencyMonitor::record_only(std::vector<RowSpan> spans) {
  for (const Sentinel& sentinel : sentinels_.points().download()) {
    const Lattice& lattice = lattice_of(sentinel.point);
    const auto along = static_cast<int>((sentinel.point - lattice.first_point) % lattice.counts.z);
    RowSpan& span = spans[lattice.first_row + (sentinel.point - lattice.first_point) / lattice.counts.z];
    span = {min(span.first, along), max(span.end, along + 1)};
  }
  recorded_points_ = 0;
  for (const RowSpan& span : spans) {
    recorded_points_ += max(0, span.end - span.first);
  }
  spans_ = Buffer<RowSpan>(queue_, spans);
}

const Lattice& FrequencyMonitor::lattice_of(std::size_t point) const {
  return *std::prev(std::ranges::upper_bound(lattices_, point, {}, &Lattice::first_point));
}

void FrequencyMonitor::start_pass(const Pass& pass) {
  only_frequency_ = pass.frequency;
  weighted_stage_.reset();
  sentinels_.clear();
  for (FrequencyMonitor* part : parts_) {
    part->only_frequency_ = pass.frequency;
    part->weighted_stage_.reset();
  }
}

bool FrequencyMonitor::is_recording() const {
  return only_frequency_ == 0 || std::ranges::count(monitor_.frequencies, only_frequency_) > 0;
}

const Phasor* FrequencyMonitor::own_weights(std::int64_t steps) {
  const std::size_t stage = model_.tail.stage_at(steps);
  if (stage == 0 && only_frequency_ == 0) {
    return nullptr;
  }
  if (std::exchange(weighted_stage_, stage) != stage) {
    std::vector<Phasor> weights;
    for (const double frequency : monitor_.frequencies) {
      const bool is_recorded = only_frequency_ == 0 || frequency == only_frequency_;
      const Complex weight =
          !is_recorded ? 0 : (stage == 0 ? 1 : model_.tail.weights(frequency, model_.grid.time_step)[stage]);
      weights.push_back({static_cast<float>(weight.real()), static_cast<float>(weight.imag())});
    }
    own_weights_.upload(weights);
  }
  return own_weights_.data();
}

SentinelRecord FrequencyMonitor::sentinels() {
  const int count = sentinels_.points().count();
  Buffer<Phasor> gathered(queue_, monitor_.frequencies.size() * count);
  launch(queue_, sampling("monitors", gathered.count()), {count, turns_.count()},
         GatherSentinelSums{sums_.data(), points_, sentinels_.points().data(), count, gathered.data()});
  gathered.merge();
  const std::vector<Phasor> sums = gathered.download();
  SentinelRecord record{count, sentinels_.history()};
  for (std::size_t i = 0; i < monitor_.frequencies.size(); ++i) {
    if (only_frequency_ == 0 || monitor_.frequencies[i] == only_frequency_) {
      record.frequencies.push_back(monitor_.frequencies[i]);
      record.scales.push_back(scales_[i]);
      for (const Phasor sum : std::span(sums).subspan(i * count, count)) {
        record.sums.emplace_back(sum.re, sum.im);
      }
    }
  }
  return record;
}

void FrequencyMonitor::record(const Fields& fields, std::int64_t steps) {
  const double time = static_cast<double>(steps) * model_.grid.time_step;
  if (steps % steps_between_samples_ != 0 || !is_recording()) {
    return;
  }
  if (std::isinf(quiet_time_) ? model_.tolerance > 0 : time >= quiet_time_) {
    sentinels_.record(fields, total_);
  }
  if (model_.window(time) != 0) {
    accumulate(fields, steps);
    for (FrequencyMonitor* part : parts_) {
      part->accumulate(fields, steps);
    }
  }
}

void FrequencyMonitor::accumulate(const Fields& fields, std::int64_t steps) {
  const double time = static_cast<double>(steps) * model_.grid.time_step;
  const Phasor* weights = own_weights(steps);
  constexpr double flops_per_turn = 40;  // a sine and a cosine
  launch(queue_,
         {.name = "monitors",
          .bytes = 1.0 * sizeof(Phasor) * turns_.count(),
          .flops = flops_per_turn * turns_.count(),
          .double_share = 1},
         {turns_.count()},
         ComputePhaseFactors{device_frequencies_.data(), time, model_.window(time), weights, turns_.data()});
  const auto sums = recorded_points_ * turns_.count();
  const int at_once = queue_.on_gpu() ? 16 : 128;  // a GPU needs many threads, and a CPU few interpolations
  const int in_piece = queue_.on_gpu() ? 1 : clamped(longest_row_, 1, 128);
  const int groups = divide_rounding_up(turns_.count(), at_once);
  launch(queue_, {"monitors", 2 * sizeof(Phasor) * sums + sizeof(float) * recorded_points_, 4 * sums},
         {divide_rounding_up(longest_row_, in_piece), rows_ * groups, 2048 / in_piece},
         AccumulatePhasors{fields, !fields.folding.is_identity(), device_lattices_.data(),
                           device_lattices_.count(), rows_, points_, total_, turns_.data(), turns_.count(),
                           at_once, in_piece, sums_.data(), spans_.data()});
}

void FrequencyMonitor::finish() {
  sums_.merge();
  for (FrequencyMonitor* part : parts_) {
    part->sums_.merge();
  }
  finished_ = true;
}

void FrequencyMonitor::rewind() {
  sums_.zero();
  for (FrequencyMonitor* part : parts_) {
    part->sums_.zero();
  }
  finished_ = false;
}

void FrequencyMonitor::serialize(StateArchive& archive) {
  archive.buffer(sums_);
  for (FrequencyMonitor* part : parts_) {
    archive.buffer(part->sums_);
  }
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

}  // namespace warpglass::fdtd
