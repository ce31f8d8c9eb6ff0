#include "compute/fdtd/monitors/port.hpp"
#include "compute/io/data/touchstone.hpp"

#include <fmt/format.h>

#include <map>

namespace warpglass::fdtd {
namespace {

/// The port's E edges, and then the four sides of the H loops around them, in the order of `loop_signs`.
std::vector<Lattice> edges_and_loops(const Port& port, const Grid& grid) {
  const Vec3 first = port.nodes.low.as<float>() + stagger(port.axis);
  std::vector<Lattice> lattices{{port.axis, first, port.edges()}};
  for (const int across : {next_axis(port.axis), last_axis(port.axis)}) {
    Lattice side{3 + 3 - port.axis - across, first, port.edges()};
    side.counts[across] = 1;
    for (const double place : {port.nodes.high[across] + 0.5, port.nodes.low[across] - 0.5}) {
      side.origin[across] = static_cast<float>(
          grid.periodic[across] ? std::fmod(place + grid.cells[across], grid.cells[across]) : place);
      lattices.push_back(side);
    }
  }
  return lattices;
}

constexpr std::array loop_signs{1, -1, -1, 1};

}  // namespace

/// The voltage is the mean over the port's cross-section, and the current the mean along its length.
std::vector<PortSample> port_samples(const FieldModel& model, const Port& port) {
  const Vec3d sides = model.sides_of(port);
  const std::vector<Lattice> lattices = edges_and_loops(port, model.grid);
  std::vector<PortSample> samples;
  for (std::size_t i = 0; i < lattices.size(); ++i) {
    const Lattice& lattice = lattices[i];
    for (int point = 0; point < static_cast<int>(lattice.points()); ++point) {
      const Vec3 place = lattice.place(point / lattice.counts.z, point % lattice.counts.z);
      const Vec3d spans =
          model.lines.spans(port.axis, nearest_node((place - stagger(port.axis)).as<double>()));
      const double weight =
          i == 0 ? -spans.x * spans.y * spans.z * sides[port.axis] / (sides.x * sides.y * sides.z)
                 : loop_signs.at(i - 1) * spans[lattice.component - 3] * spans[port.axis] /
                       (sides[port.axis] * vacuum_impedance);
      samples.push_back({lattice.component, place, port.sign * weight});
    }
  }
  return samples;
}

PortMonitor::PortMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue)
    : FrequencyMonitor(model, monitor, queue, edges_and_loops(model.sources[monitor.source].port, model.grid),
                       true) {}

std::complex<double> PortMonitor::source_voltage(std::size_t frequency) const {
  const double hertz = monitor_.frequencies[frequency];
  return driven()
             ? source().amplitude * model_.spectrum(source(), hertz) / model_.spectrum(*reference(), hertz)
             : 0;
}

std::vector<PortMonitor::Reading> PortMonitor::readings() const {
  const std::vector<Phasor> sums = sums_.download();
  const std::vector<PortSample> samples = port_samples(model_, source().port);
  std::vector<Reading> all;
  all.reserve(monitor_.frequencies.size());
  for (std::size_t frequency = 0; frequency < monitor_.frequencies.size(); ++frequency) {
    Reading reading;
    for (std::size_t point = 0; point < points_; ++point) {
      const Phasor sum = sums[frequency * points_ + point];
      (samples[point].component < 3 ? reading.voltage : reading.current) +=
          samples[point].weight * Complex(sum.re, sum.im);
    }
    // H is the mean of two time steps, so E is scaled by the same cosine.
    const double averaging = std::cos(pi * monitor_.frequencies[frequency] * model_.grid.time_step);
    all.push_back({averaging * scale(frequency) * reading.voltage, scale(frequency) * reading.current});
  }
  return all;
}

double PortMonitor::accepted_power(std::size_t frequency) const {
  const Reading reading = readings().at(frequency);
  return 0.5 * (reading.voltage * std::conj(reading.current)).real();
}

double PortMonitor::available_power(std::size_t frequency) const {
  return std::norm(source_voltage(frequency)) / (8 * source().port.resistance);
}

/// A port that is not driven gives S21, from the first driven port.
Table PortMonitor::table() const {
  Table table{monitor_.name, {frequency_column()}};
  const double resistance = source().port.resistance;
  const Source* sender = model_.reference();
  for (const Reading& reading : readings()) {
    std::size_t next = 1;
    const auto put = [&](const std::string& name, const char* units, double value) {
      if (next == table.columns.size()) {
        table.columns.push_back({name, units});
      }
      table.columns[next++].values.push_back(value);
    };
    const auto put_ratio = [&](const std::string& name, Complex ratio) {
      put(name + "_real", "1", ratio.real());
      put(name + "_imag", "1", ratio.imag());
      put(name + "_db", "dB", 20 * std::log10(std::abs(ratio)));
    };
    if (driven()) {
      put("resistance_ohm", "ohm", (reading.voltage / reading.current).real());
      put("reactance_ohm", "ohm", (reading.voltage / reading.current).imag());
      put_ratio("s11", (reading.voltage - resistance * reading.current) /
                           (reading.voltage + resistance * reading.current));
    } else if (role() == PortRole::load_of_port) {
      put_ratio("s21",
                2.0 * reading.voltage / sender->amplitude * std::sqrt(sender->port.resistance / resistance));
    }
    put("voltage_real", "V", reading.voltage.real());
    put("voltage_imag", "V", reading.voltage.imag());
    put("current_real", "A", reading.current.real());
    put("current_imag", "A", reading.current.imag());
    put("power_w", "W", 0.5 * (reading.voltage * std::conj(reading.current)).real());
  }
  return table;
}

PortRole PortMonitor::role() const {
  const Source* sender = model_.reference();
  const bool is_fed_by_port =
      sender != nullptr && sender->kind == Source::Kind::port && sender->port.resistance > 0;
  return driven() ? PortRole::driven : (is_fed_by_port ? PortRole::load_of_port : PortRole::load);
}

std::vector<std::string> PortMonitor::plot_titles() const {
  return port_titles(monitor_.name, role());
}

Plot PortMonitor::plot(std::size_t index) {
  return port_plot(columns_of(table()), role(), source().port.resistance, index);
}

std::string PortMonitor::touchstone(const Table& table) const {
  Network network{1, monitor_.frequencies};
  const Columns columns = columns_of(table);
  std::ranges::transform(columns("s11_real"), columns("s11_imag"), std::back_inserter(network.values),
                         [](double real, double imaginary) { return Complex(real, imaginary); });
  return touchstone_text(network, std::vector<Complex>(network.values.size(), source().port.resistance));
}

void PortMonitor::add_results(Results& results) {
  results.tables.push_back(table());
  if (driven()) {
    results.texts.push_back({monitor_.name + ".s1p", touchstone(results.tables.back())});
  }
}

}  // namespace warpglass::fdtd
