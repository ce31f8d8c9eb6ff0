#pragma once

#include "compute/fdtd/monitors/recorder.hpp"
#include "compute/fdtd/solver/field_storage.hpp"

namespace warpglass::fdtd {

/// One term of a channel: a tagged cell's sample, with what it lacks of the total field.
struct Tap {
  int slot;
  int component;
  Corner corner;
};

/// Turns the tagged cells' samples of several time steps into rows of channels. The incident field is that of
/// the last step's end.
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
      const int half_steps = 2 * (step + 1 - steps) - tap.component / 3;
      sum += tap.corner.weight *
             (samples[step * samples_in_row + tap.slot] +
              incident.added(tap.component, tap.corner.node, tap.corner.periods, half_steps, true));
    }
    rows[step * channels + channel] = sum;
  }
};

/// The time series of all probes and receivers. They accumulate on the back end, and are downloaded once a
/// slice. They are of the total field, with H half a time step before E.
class Traces final : public Recorder {
 public:
  Traces(const FieldModel& model, Queue& queue);

  static double max_tagged_cells(const FieldModel& model);
  static std::size_t channels_of(const Monitor& monitor);

  /// The most time steps that a slice may have. It is even.
  int capacity() const { return capacity_; }

  /// Registers the cells that one trace of a B-scan samples.
  void place(int trace, const FieldModel& stepped, TaggedCellList& cells);

  /// Call `gather` after each run of time steps, and the next function at the end of a slice.
  void gather(FieldStorage& storage, int steps);
  void flush();

  /// One channel's samples over all traces so far.
  std::vector<double> channel(const Monitor& monitor, int index) const;

  void rewind() override;
  void serialize(StateArchive& archive) override { archive.list(samples_); }
  void serialize_pass(StateArchive& archive) override;

  /// Migrates what the first layout of a checkpoint held: three more channels for each probe, of a plane
  /// wave's H.
  void drop_incident_channels();
  void add_results(Results& /*results*/) override {}

 private:
  const FieldModel& model_;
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
