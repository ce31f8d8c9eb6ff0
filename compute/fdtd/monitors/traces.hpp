#pragma once

#include "compute/fdtd/field_storage.hpp"
#include "compute/fdtd/recorder.hpp"

namespace warpglass::fdtd {

/// One term of a channel: a mark's stored value, and the incident field at the same place.
struct Tap {
  int slot;
  int component;
  Vec3i node;
  float weight;
  float incident_weight;
  int later;  ///< When the incident field is taken, in samples after E's time.
};

/// Turns the marks' samples of a run of steps into rows of channels. The waves stand at the run's end.
struct GatherChannels {
  Incident incident;
  const Tap* taps;
  const int* first_taps;
  int channels;
  int steps;
  const float* samples;
  int samples_in_row;
  float* rows;

  WG_HOST_DEVICE void operator()(int channel, int step) const {
    float sum = 0;
    for (int i = first_taps[channel]; i < first_taps[channel + 1]; ++i) {
      const Tap& tap = taps[i];
      const int later = tap.later + wave_samples_per_step * (step + 1 - steps);
      sum += tap.weight * samples[step * samples_in_row + tap.slot] +
             tap.incident_weight * incident.field(tap.component, tap.node, later);
    }
    rows[step * channels + channel] = sum;
  }
};

/// The channels of all probes and receivers, at every step. They gather on the back end, and cross the bus
/// once a slice.
class Traces final : public Recorder {
 public:
  /// A probe has the total E, then the scattered H half a step earlier, then the incident H.
  static constexpr int probe_channels = 9;

  Traces(const Model& model, Queue& queue);

  static double most_marks(const Model& model);
  static std::size_t channels_of(const Monitor& monitor);

  /// The most steps that a slice may have. Even.
  int capacity() const { return capacity_; }

  /// Asks for the cells that one trace of a scan watches.
  void place(int trace, MarkedCells& cells);

  /// After a run of steps, and at the end of a slice.
  void gather(FieldStorage& storage, int steps);
  void flush();

  /// Of all the traces so far, from the first step on.
  std::vector<double> channel(const Monitor& monitor, int index) const;

  void rewind() override;
  void transfer(StateArchive& archive) override { archive.list(samples_); }
  void add_results(Results& /*results*/) override {}

 private:
  const Model& model_;
  Queue& queue_;
  std::map<const Monitor*, std::size_t> first_channels_;
  std::size_t channels_ = 0;
  int capacity_;
  Buffer<Tap> taps_;
  Buffer<int> first_taps_;
  Buffer<float> pending_;
  std::size_t pending_rows_ = 0;
  std::vector<float> samples_;  ///< [step][channel]
};

}  // namespace warpglass::fdtd
