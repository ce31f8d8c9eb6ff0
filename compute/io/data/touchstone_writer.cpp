#include <algorithm>
#include <map>
#include <span>

#include <fmt/format.h>

#include "compute/io/data/touchstone.hpp"

namespace warpglass {
namespace {

/// Two ports are written by columns on one line. More are written by rows, with at most four values on a
/// line.
std::string matrix_text(const Network& network, std::size_t frequency) {
  const int ports = network.ports;
  std::string text = fmt::format("{:.12g}", network.frequencies[frequency]);
  for (int i = 0; i < ports * ports; ++i) {
    const std::complex<double> value =
        ports == 2 ? network.s(frequency, i % 2, i / 2) : network.s(frequency, i / ports, i % ports);
    text += fmt::format("{} {:.9g} {:.9g}", ports > 2 && i > 0 && i % ports % 4 == 0 ? "\n" : "",
                        value.real(), value.imag());
  }
  return text + "\n";
}

}  // namespace

std::string touchstone_text(const Network& network, const std::vector<std::complex<double>>& impedances,
                            const std::string& note) {
  const auto ports = static_cast<std::size_t>(network.ports);
  std::map<double, std::size_t> rising;
  for (std::size_t i = 0; i < network.frequencies.size(); ++i) {
    rising.emplace(network.frequencies[i], i);
  }
  bool are_constant = true;
  bool are_equal = true;
  for (std::size_t i = 0; i < impedances.size(); ++i) {
    are_constant &= impedances[i] == impedances[i % ports].real();
    are_equal &= impedances[i] == impedances.front();
  }
  const bool is_version_2 = are_constant && !are_equal;

  std::string text = "! Written by Warpglass\n" + (note.empty() ? "" : "! " + note + "\n");
  text += are_constant
              ? ""
              : "! Not renormalised: each port refers to its own impedance, which follows each frequency.\n";
  text += fmt::format("{}# Hz S RI R {}\n", is_version_2 ? "[Version] 2.0\n" : "",
                      are_constant ? impedances.front().real() : 50);
  if (is_version_2) {
    text += fmt::format("[Number of Ports] {}\n{}[Number of Frequencies] {}\n[Reference]", ports,
                        ports == 2 ? "[Two-Port Data Order] 21_12\n" : "", rising.size());
    for (const std::complex<double> impedance : std::span(impedances).first(ports)) {
      text += fmt::format(" {:.9g}", impedance.real());
    }
    text += "\n[Network Data]\n";
  }
  for (const auto& [frequency, index] : rising) {
    text += matrix_text(network, index);
    for (std::size_t port = 0; port < ports && !are_constant; ++port) {
      const std::complex<double> impedance = impedances[index * ports + port];
      text += fmt::format("{} {:.9g} {:.9g}{}", port == 0 ? "! Port Impedance" : "", impedance.real(),
                          impedance.imag(), port + 1 == ports ? "\n" : "");
    }
  }
  return text + (is_version_2 ? "[End]\n" : "");
}

}  // namespace warpglass
