#pragma once

#include <complex>
#include <optional>

#include "compute/fdtd/monitors/linear_prediction.hpp"
#include "compute/fdtd/monitors/sentinels.hpp"
#include "compute/fdtd/monitors/spectral_recorder.hpp"

namespace warpglass::fdtd {

/// A regular lattice of sample points for one component. Coordinates are in cells.
struct Lattice {
  int component = 0;
  Vec3 origin;
  Vec3i counts{1, 1, 1};
  std::array<Vec3, 3> steps{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  int first_row = 0;  ///< Its first row among all the lattices of one monitor.
  std::size_t first_point = 0;
  const Vec3* places =
      nullptr;  ///< On the back end: the points of a single row that is not regular in cells.

  WG_HOST_DEVICE std::size_t points() const {
    return static_cast<std::size_t>(counts.x) * counts.y * counts.z;
  }

  WG_HOST_DEVICE Vec3 place(int row, int along) const {
    if (places != nullptr) {
      return places[along];
    }
    const Vec3 at = Vec3i{row / counts.y, row % counts.y, along}.as<float>();
    return origin + at.x * steps[0] + at.y * steps[1] + at.z * steps[2];
  }
};

struct alignas(8) Phasor {
  float re;
  float im;
};

/// Computes the DFT's phase factor, weight · exp(−2πi f t), for each frequency.
struct ComputePhaseFactors {
  const double* frequencies;
  double time;
  double weight;
  const Phasor* own_weights;  ///< A further weight for each frequency, or null.
  Phasor* turns;

  WG_HOST_DEVICE void operator()(int i) const {
    const double angle = -2 * pi * frequencies[i] * time;
    const double re = weight * std::cos(angle);
    const double im = weight * std::sin(angle);
    const Phasor own = own_weights != nullptr ? own_weights[i] : Phasor{1, 0};
    turns[i] = {static_cast<float>(re * own.re - im * own.im), static_cast<float>(re * own.im + im * own.re)};
  }
};

/// Gathers the sentinels' DFT sums as [frequency][sentinel].
struct GatherSentinelSums {
  const Phasor* sums;
  std::size_t points;
  const Sentinel* sentinels;
  int count;
  Phasor* gathered;

  WG_HOST_DEVICE void operator()(int sentinel, int frequency) const {
    gathered[frequency * count + sentinel] = sums[frequency * points + sentinels[sentinel].point];
  }
};

/// The points of a row from `first` up to `end`.
struct RowSpan {
  int first = 0;
  int end = 0;
};

/// A running DFT into [frequency][point]. One call takes some points of a row, and several frequencies.
struct AccumulatePhasors {
  Fields fields;
  bool is_folded;
  const Lattice* lattices;
  int lattice_count;
  int rows;
  std::size_t points;
  bool total;
  const Phasor* turns;
  int frequencies;
  int frequencies_at_once;
  int points_at_once;
  Phasor* sums;
  const RowSpan* spans;  ///< The points that are wanted in each row, or null for all.

  WG_HOST_DEVICE void operator()(int piece, int row_and_group) const {
    int row = row_and_group % rows;
    RowSpan span{piece * points_at_once, (piece + 1) * points_at_once};
    if (spans != nullptr) {
      span = {max(span.first, spans[row].first), min(span.end, spans[row].end)};
    }
    if (span.first >= span.end) {
      return;
    }
    const Lattice* lattice = lattices;
    for (int left = lattice_count; left > 1; left -= left / 2) {
      lattice += lattice[left / 2].first_row <= row ? left / 2 : 0;
    }
    row -= lattice->first_row;
    const int count = min(span.end, lattice->counts.z) - span.first;
    const int group = row_and_group / rows;
    const std::size_t point =
        lattice->first_point + static_cast<std::size_t>(row) * lattice->counts.z + span.first;
    if (const float* values = count > 0 ? stored_values(*lattice, row, span.first, count) : nullptr) {
      add(values, count, point, group);
      return;
    }
    for (int i = 0; i < count; ++i) {
      const float value = fields.at(lattice->component, lattice->place(row, span.first + i), total);
      add(&value, 1, point + i, group);
    }
  }

  /// The fields' own array, if some points' values are consecutive samples of it. Otherwise null.
  WG_HOST_DEVICE const float* stored_values(const Lattice& lattice, int row, int first, int count) const {
    const Vec3 step = lattice.steps[2];
    if (is_folded || fields.incident.count > 0 || fields.grid.flat || lattice.component >= 3 ||
        lattice.places != nullptr || step.x != 0 || step.y != 0 || step.z != 1) {
      return nullptr;
    }
    const Vec3 place = lattice.place(row, first) - stagger(lattice.component);
    const Vec3i node = place.as<int>();
    return fields.is_sample(node, place) && node.z + count <= fields.grid.cells.z && fields.owned.has(node.x)
               ? fields.component(lattice.component) + fields.index(node)
               : nullptr;
  }

  WG_HOST_DEVICE void add(const float* values, int count, std::size_t point, int group) const {
    const int first = group * frequencies_at_once;
    for (int frequency = first; frequency < min(frequencies, first + frequencies_at_once); ++frequency) {
      const Phasor turn = turns[frequency];
      Phasor* const own = sums + frequency * points + point;
      for (int i = 0; i < count; ++i) {
        own[i] = {own[i].re + values[i] * turn.re, own[i].im + values[i] * turn.im};
      }
    }
  }
};

/// A monitor whose results come from running DFTs of the fields, accumulated on the back end.
class FrequencyMonitor : public SpectralRecorder {
 public:
  /// With `places`, each lattice is one row of those points.
  FrequencyMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue,
                   std::vector<Lattice> lattices, bool total, const std::vector<Vec3>& places = {});

  std::int64_t next_stop(std::int64_t steps) const override {
    return next_multiple(steps, steps_between_samples_);
  }
  void record(const Fields& fields, std::int64_t steps) override;
  void finish() override;
  void rewind() override;
  void serialize(StateArchive& archive) override;

  void start_pass(const Pass& pass) override;
  bool is_recording() const override;
  SentinelRecord sentinels() override;
  void serialize_sentinels(StateArchive& archive) override { sentinels_.serialize(archive); }

  using Complex = std::complex<double>;

 protected:
  /// The factor that turns a DFT sum into the phasor, for exp(iωt), that continuous-wave sources of the same
  /// amplitudes would give.
  Complex scale(std::size_t frequency) const { return scales_.at(frequency); }

  /// The scaled phasors of all points, or of one lattice's. H is in V/m, as it is stored.
  std::vector<std::complex<float>> phasors(std::size_t frequency) const;
  std::vector<std::complex<float>> phasors(std::size_t frequency, const Lattice& lattice) const;

  /// Leaves the other points of each row at zero, but for the sentinels.
  void record_only(std::vector<RowSpan> spans);

  Column frequency_column() const { return {"frequency_hz", "Hz", monitor_.frequencies}; }

  const FieldModel& model_;
  const Monitor& monitor_;
  Queue& queue_;
  std::vector<Lattice> lattices_;
  std::size_t points_ = 0;
  Buffer<Lattice> device_lattices_;
  Buffer<Phasor> sums_;
  bool finished_ = false;

  /// The source that the results are normalized to. May be null.
  const Source* reference() const {
    return monitor_.alone ? &model_.sources[monitor_.source] : model_.reference();
  }

  /// The monitors that it draws on, which record along with it.
  std::vector<FrequencyMonitor*> parts_;

 private:
  std::vector<std::complex<float>> download(std::size_t frequency, std::size_t first,
                                            std::size_t count) const;

  const Lattice& lattice_of(std::size_t point) const;
  void choose_sentinels(const std::vector<Vec3>& places);
  void accumulate(const Fields& fields, std::int64_t steps);
  const Phasor* own_weights(std::int64_t steps);

  bool total_;
  double only_frequency_ = 0;
  double quiet_time_;
  Sentinels sentinels_;
  Buffer<Vec3> places_;
  Buffer<Phasor> own_weights_;
  std::optional<std::size_t> weighted_stage_;  ///< The tail filter's stage that `own_weights_` holds.
  int steps_between_samples_;
  int rows_ = 0;
  int longest_row_ = 0;
  std::vector<Complex> scales_;
  Buffer<double> device_frequencies_;
  Buffer<Phasor> turns_;
  Buffer<RowSpan> spans_;
  double recorded_points_ = 0;
};

}  // namespace warpglass::fdtd
