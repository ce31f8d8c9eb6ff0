#pragma once

#include "compute/fdtd/modes/port_modes.hpp"
#include "compute/fdtd/monitors/channel_sampler.hpp"
#include "compute/fdtd/monitors/spectral_recorder.hpp"
#include "compute/io/data/touchstone.hpp"

namespace warpglass::fdtd {

/// The S-matrix of some ports. Each is driven in turn, and the waves into and out of all are measured. With
/// those as the columns of A and B, S = B A⁻¹, so what the ports' own ends reflect does not count.
class NetworkMonitor final : public SpectralRecorder {
 public:
  NetworkMonitor(const FieldModel& model, const Monitor& monitor, const FieldModel& stepped,
                 const PortModes& modes, Queue& queue);

  std::int64_t next_stop(std::int64_t steps) const override { return next_multiple(steps, interval_); }
  void record(const Fields& fields, std::int64_t steps) override;
  void rewind() override;
  void serialize(StateArchive& archive) override;
  void serialize_pass(StateArchive& archive) override;
  void start_pass(const Pass& pass) override;
  SentinelRecord sentinels() override;
  std::vector<std::string> plot_titles() const override;
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 private:
  /// How a port's channels give its waves at one frequency.
  struct Gauge {
    Phasors incoming;
    Phasors outgoing;
    std::complex<double> impedance;  ///< What the waves refer to.
    std::complex<double> index;
  };

  std::vector<std::vector<ChannelTerm>> make_channels(const FieldModel& stepped);
  Gauge gauge_of(int port, double frequency) const;
  /// Adds the new samples to the DFTs.
  void transform();
  Network network();
  Table table(const Network& network) const;
  int ports() const { return static_cast<int>(monitor_.ports.size()); }
  std::size_t first_sum(int driven, std::size_t frequency) const {
    return (driven * monitor_.frequencies.size() + frequency) * sampler_.channels();
  }

  const FieldModel& model_;
  const Monitor& monitor_;
  const PortModes& modes_;
  int interval_;
  std::vector<int> first_channels_;
  ChannelSampler sampler_;
  std::vector<Gauge> gauges_;  ///< [frequency][port]
  Phasors sums_;               ///< [driven port][frequency][channel]
  int driven_ = -1;
  std::int64_t transformed_ = 0;  ///< The samples of this pass that are in the sums.
};

}  // namespace warpglass::fdtd
