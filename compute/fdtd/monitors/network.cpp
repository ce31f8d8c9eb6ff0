#include "compute/fdtd/monitors/network.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include <fmt/format.h>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>

#include "compute/core/device/parallel.hpp"
#include "compute/fdtd/monitors/port.hpp"
#include "compute/fdtd/results/network_plots.hpp"

namespace warpglass::fdtd {
namespace {

using Channel = std::vector<ChannelTerm>;

/// A lumped port's voltage and current.
std::array<Channel, 2> lumped_channels(const FieldModel& model, const FieldModel& stepped, const Port& port) {
  std::array<Channel, 2> channels;
  for (const PortSample& sample : port_samples(model, port)) {
    const Folding::Image image = model.folding.image(sample.component, sample.place);
    const double weight =
        image.factor * sample.weight * std::pow(port.resistance, sample.component < 3 ? -0.5 : 0.5);
    for_each_corner(
        stepped.grid, stepped.lines.spacing(), sample.component, image.place, [&](const Corner& corner) {
          channels.at(sample.component / 3)
              .push_back({sample.component, corner.node, static_cast<float>(weight * corner.weight)});
        });
  }
  return channels;
}

/// The overlap integral of the port's E, or of the H just in front of it, with one vector of a mode's basis.
Channel overlap_channel(const PortMode& mode, const std::vector<double>& vector, bool of_h, double cell) {
  const SheetGrid& sheet = mode.section().sheet();
  Channel channel;
  for (std::size_t i = 0; i < vector.size(); ++i) {
    const int sample = mode.section().samples()[i];
    const int direction = sample / sheet.nodes();
    const double weight =
        vector[i] * mode.section().stencil().edge_areas[i] * cell / std::sqrt(vacuum_impedance);
    channel.push_back(
        of_h ? ChannelTerm{3 + sheet.across(1 - direction), sheet.stored_node(sample) + sheet.to_front(),
                           static_cast<float>(sheet.sign * (direction == 0 ? weight : -weight))}
             : ChannelTerm{sheet.across(direction), sheet.stored_node(sample), static_cast<float>(weight)});
  }
  return channel;
}

}  // namespace

NetworkMonitor::NetworkMonitor(const FieldModel& model, const Monitor& monitor, const FieldModel& stepped,
                               const PortModes& modes, Queue& queue)
    : model_(model),
      monitor_(monitor),
      modes_(modes),
      interval_(model.steps_between_samples()),
      sampler_(queue, make_channels(stepped)),
      sums_(first_sum(ports(), 0)) {
  for (const double frequency : monitor.frequencies) {
    for (int port = 0; port < ports(); ++port) {
      gauges_.push_back(gauge_of(port, frequency));
    }
  }
}

/// A port's channels of E come before those of H. All are scaled to about √W, so that they weigh alike in
/// convergence.
std::vector<std::vector<ChannelTerm>> NetworkMonitor::make_channels(const FieldModel& stepped) {
  std::vector<Channel> channels;
  for (const int source : monitor_.ports) {
    first_channels_.push_back(static_cast<int>(channels.size()));
    if (!modes_.contains(source)) {
      std::ranges::move(lumped_channels(model_, stepped, model_.sources[source].port),
                        std::back_inserter(channels));
      continue;
    }
    const PortMode& mode = modes_.at(source);
    for (const bool of_h : {false, true}) {
      for (const std::vector<double>& vector : (of_h ? mode.e_basis() : mode.h_basis()).vectors) {
        channels.push_back(overlap_channel(mode, vector, of_h, model_.grid.cell));
      }
    }
  }
  return channels;
}

NetworkMonitor::Gauge NetworkMonitor::gauge_of(int port, double frequency) const {
  const int source = monitor_.ports[port];
  const Port& own = model_.sources[source].port;
  const std::complex<double> to_time_of_e = std::polar(1.0, pi * frequency * model_.grid.time_step);
  const double half = 0.5 / std::sqrt(2.0);
  Gauge gauge{{half, half * to_time_of_e}, {half, -half * to_time_of_e}, own.resistance};
  if (modes_.contains(source)) {
    // With θ for half a cell, E is a + b, and H half a cell on is a exp(−iθ) − b exp(iθ).
    const SheetGrid& sheet = modes_.at(source).section().sheet();
    const PortMode::Solution mode = modes_.at(source).at(frequency);
    const std::complex<double> phase = half_cell_phase(mode.wavenumber, sheet.front());
    const double moved =
        monitor_.reference_planes[port] +
        own.sign * (own.drawn.low[own.axis] - model_.lines[own.axis].position(own.nodes.low[own.axis]));
    const std::complex<double> turn = std::exp(2 * moved / sheet.front() * std::log(phase));
    const std::complex<double> scale =
        std::sqrt(vacuum_impedance) / (model_.grid.cell * mode.overlap * (phase + 1.0 / phase));
    gauge = {.impedance = mode.impedance, .index = mode.index};
    for (const std::complex<double> h : mode.h) {
      gauge.incoming.push_back(scale * h * phase / turn);
      gauge.outgoing.push_back(scale * h / phase * turn);
    }
    for (const std::complex<double> e : mode.e) {
      gauge.incoming.push_back(scale * e * to_time_of_e / turn);
      gauge.outgoing.push_back(-scale * e * to_time_of_e * turn);
    }
  }
  if (const double wanted = monitor_.impedances[port]; wanted > 0) {
    const std::complex<double> ratio = std::sqrt(std::exchange(gauge.impedance, wanted) / wanted);
    for (std::size_t i = 0; i < gauge.incoming.size(); ++i) {
      const std::complex<double> voltage = (gauge.incoming[i] + gauge.outgoing[i]) * ratio;
      const std::complex<double> current = (gauge.incoming[i] - gauge.outgoing[i]) / ratio;
      gauge.incoming[i] = 0.5 * (voltage + current);
      gauge.outgoing[i] = 0.5 * (voltage - current);
    }
  }
  return gauge;
}

void NetworkMonitor::record(const Fields& fields, std::int64_t steps) {
  if (steps % interval_ == 0) {
    sampler_.record(fields);
  }
}

void NetworkMonitor::transform() {
  const std::span<const float> history = sampler_.history();
  const int channels = sampler_.channels();
  const std::int64_t first = std::exchange(transformed_, std::ssize(history) / channels);
  const double time_step = model_.grid.time_step;
  parallel_for(first < transformed_ ? std::ssize(monitor_.frequencies) : 0, 16,
               [&](std::int64_t begin, std::int64_t end) {
                 for (std::int64_t i = begin; i < end; ++i) {
                   const double frequency = monitor_.frequencies[i];
                   const Phasors tail = model_.tail.weights(frequency, time_step);
                   std::complex<double>* const sums = &sums_[first_sum(driven_, i)];
                   for (std::int64_t sample = first; sample < transformed_; ++sample) {
                     const std::int64_t step = (sample + 1) * interval_;
                     const double time = static_cast<double>(step) * time_step;
                     const std::size_t stage = model_.tail.stage_at(step);
                     const std::complex<double> factor = model_.window(time) *
                                                         std::polar(1.0, -2 * pi * frequency * time) *
                                                         (stage == 0 ? 1 : tail[stage]);
                     for (int channel = 0; channel < channels; ++channel) {
                       sums[channel] += factor * static_cast<double>(history[sample * channels + channel]);
                     }
                   }
                 }
               });
}

void NetworkMonitor::start_pass(const Pass& pass) {
  transform();
  sampler_.clear();
  transformed_ = 0;
  driven_ = static_cast<int>(std::ranges::find(monitor_.ports, pass.port) - monitor_.ports.begin());
}

void NetworkMonitor::rewind() {
  sampler_.clear();
  transformed_ = 0;
  std::ranges::fill(sums_, 0);
}

void NetworkMonitor::serialize(StateArchive& archive) {
  transform();
  sampler_.serialize(archive);
  archive.host_bytes(sums_.data(), sums_.size() * sizeof(sums_[0]));
  transformed_ = std::ssize(sampler_.history()) / sampler_.channels();
}

void NetworkMonitor::serialize_pass(StateArchive& archive) {
  transform();
  archive.host_bytes(&sums_[first_sum(driven_, 0)], first_sum(1, 0) * sizeof(sums_[0]));
}

SentinelRecord NetworkMonitor::sentinels() {
  constexpr std::int64_t max_samples = 16'384;
  transform();
  const double interval = interval_ * model_.grid.time_step;
  const double quiet = std::isinf(model_.quiet_time()) ? 0 : std::floor(model_.quiet_time() / interval);
  const auto ringing =
      static_cast<std::size_t>(clamped(static_cast<double>(transformed_) - quiet, 0.0, 1.0 * max_samples));
  SentinelRecord record{sampler_.channels(), sampler_.history().last(ringing * sampler_.channels()),
                        monitor_.frequencies};
  for (const double frequency : monitor_.frequencies) {
    record.scales.push_back(interval / model_.spectrum(model_.sources[monitor_.ports[driven_]], frequency));
  }
  const auto sums = std::span(sums_).subspan(first_sum(driven_, 0), first_sum(1, 0));
  record.sums.assign(sums.begin(), sums.end());
  return record;
}

/// The column of a port that has not been driven yet is zeros.
Network NetworkMonitor::network() {
  transform();
  Network network{ports(), monitor_.frequencies};
  for (std::size_t frequency = 0; frequency < monitor_.frequencies.size(); ++frequency) {
    Eigen::MatrixXcd incoming(ports(), ports());
    Eigen::MatrixXcd outgoing(ports(), ports());
    for (int driven = 0; driven < ports(); ++driven) {
      for (int port = 0; port < ports(); ++port) {
        const Gauge& gauge = gauges_[frequency * ports() + port];
        const std::complex<double>* const sums = &sums_[first_sum(driven, frequency) + first_channels_[port]];
        incoming(port, driven) =
            std::inner_product(gauge.incoming.begin(), gauge.incoming.end(), sums, std::complex<double>());
        outgoing(port, driven) =
            std::inner_product(gauge.outgoing.begin(), gauge.outgoing.end(), sums, std::complex<double>());
      }
      incoming(driven, driven) += incoming(driven, driven) == 0.0 ? 1 : 0;
    }
    const Eigen::MatrixXcd matrix = outgoing * incoming.partialPivLu().inverse();
    for (int i = 0; i < ports() * ports(); ++i) {
      network.values.push_back(matrix(i / ports(), i % ports()));
    }
  }
  return network;
}

Table NetworkMonitor::table(const Network& network) const {
  Table table{monitor_.name, {{"frequency_hz", "Hz", monitor_.frequencies}}};
  const auto add = [&](const std::string& name, const char* units, const auto& value_at) {
    Column& column = table.columns.emplace_back(Column{name, units});
    for (std::size_t i = 0; i < monitor_.frequencies.size(); ++i) {
      column.values.push_back(value_at(i));
    }
  };
  for (int index = 0; index < ports() * ports(); ++index) {
    const auto value = [&](std::size_t i) { return network.s(i, index / ports(), index % ports()); };
    const std::string name = s_name(index / ports(), index % ports(), ports());
    add(name + "_real", "1", [&](std::size_t i) { return value(i).real(); });
    add(name + "_imag", "1", [&](std::size_t i) { return value(i).imag(); });
    add(name + "_db", "dB", [&](std::size_t i) { return 20 * std::log10(max(std::abs(value(i)), 1e-15)); });
  }
  for (int port = 0; port < ports(); ++port) {
    const auto gauge = [&](std::size_t i) { return gauges_[i * ports() + port]; };
    if (modes_.contains(monitor_.ports[port])) {
      add(fmt::format("effective_index_{}", port + 1), "1",
          [&](std::size_t i) { return gauge(i).index.real(); });
    }
    add(fmt::format("impedance_{}", port + 1), "ohm",
        [&](std::size_t i) { return gauge(i).impedance.real(); });
  }
  const auto matrix = [&](std::size_t i) {
    return Eigen::MatrixXcd(
        Eigen::Map<const Eigen::MatrixXcd>(&network.values[i * ports() * ports()], ports(), ports()));
  };
  add("reciprocity_error", "1",
      [&](std::size_t i) { return (matrix(i) - matrix(i).transpose()).cwiseAbs().maxCoeff(); });
  add("largest_gain", "1", [&](std::size_t i) { return matrix(i).operatorNorm(); });
  return table;
}

std::vector<std::string> NetworkMonitor::plot_titles() const {
  return network_titles(monitor_.name);
}

Plot NetworkMonitor::plot(std::size_t index) {
  return network_plot(columns_of(table(network())), ports(), index);
}

void NetworkMonitor::add_results(Results& results) {
  const Network matrix = network();
  const Columns columns = columns_of(results.tables.emplace_back(table(matrix)));
  Phasors impedances;
  for (const Gauge& gauge : gauges_) {
    impedances.push_back(gauge.impedance);
  }
  const std::string note =
      fmt::format("The largest |Sij - Sji| is {:.2g}, and the largest singular value {:.5f}.",
                  std::ranges::max(columns("reciprocity_error")), std::ranges::max(columns("largest_gain")));
  results.texts.push_back(
      {fmt::format("{}.s{}p", monitor_.name, ports()), touchstone_text(matrix, impedances, note)});
}

}  // namespace warpglass::fdtd
