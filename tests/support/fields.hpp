#pragma once

// What the tests of the FDTD field share. The constants are CODATA's, not the solver's.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <complex>

#include "tests/support/scenes.hpp"

namespace warpglass::test {

using Complex = std::complex<double>;

inline constexpr double light_speed = 299'792'458;
inline constexpr double impedance = 376.730313668;

/// One component of a line's or a volume's phasor, by its place among the values.
inline Complex phasor(const Outcome& outcome, const std::string& monitor, std::size_t index) {
  return {outcome.dataset("/" + monitor + "/e_real").at(index),
          outcome.dataset("/" + monitor + "/e_imag").at(index)};
}

/// An S-parameter, such as "s21", of the network monitor named "net", at each frequency.
inline std::vector<Complex> s_parameter(const Outcome& outcome, const std::string& name) {
  const std::vector<double> real = outcome.column("net", name + "_real");
  std::vector<Complex> values(real.size());
  std::ranges::transform(real, outcome.column("net", name + "_imag"), values.begin(),
                         [](double re, double im) { return Complex(re, im); });
  return values;
}

/// The largest difference between an S-parameter and a function of the frequency.
template <class Theory>
double s_error(const Outcome& outcome, const std::string& name, const Theory& theory) {
  const std::vector<Complex> values = s_parameter(outcome, name);
  const std::vector<double> frequencies = outcome.column("net", "frequency_hz");
  double largest = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double error = std::abs(values[i] - Complex(theory(frequencies[i])));
    largest = error <= largest ? largest : error;
  }
  return largest;
}

/// Two mode ports across the whole grid at z = ∓`distance`, and the network "net" over their band.
inline std::string facing_ports(double distance, double low, double high, int sweep = 5) {
  return fmt::format(R"(
source = [{{kind = "mode", min = [-1, -1, -{0}], max = [1, 1, -{0}], direction = [0, 0, 1], band = [{1}, {2}]}},
          {{kind = "mode", min = [-1, -1, {0}], max = [1, 1, {0}], direction = [0, 0, -1], band = [{1}, {2}], amplitude = 0}}]
[[monitor]]
kind = "network"
name = "net"
frequencies = [{1}, {2}]
sweep = {3}
)",
                     distance, low, high, sweep);
}

/// What a conductivity adds to a relative permittivity, for exp(iωt).
inline Complex loss_of(double conductivity, double frequency) {
  return {0, -conductivity * impedance * light_speed / (2 * pi * frequency)};
}

inline double surface_resistance(double conductivity, double frequency) {
  return std::sqrt(pi * frequency * impedance / (light_speed * conductivity));
}

struct SlabResponse {
  Complex reflected;
  Complex transmitted;
};

/// Airy's formulas for a slab in vacuum, with E along its faces (TE) or H along them (TM).
inline SlabResponse airy(Complex permittivity, double thickness, double frequency, double angle = 0,
                         bool is_te = true) {
  const Complex inside = std::sqrt(permittivity - square(std::sin(angle)));
  const Complex admittance = is_te ? inside / std::cos(angle) : permittivity * std::cos(angle) / inside;
  const Complex phase = 2 * pi * frequency / light_speed * thickness * inside;
  const Complex half_sine = Complex(0, 0.5) * std::sin(phase);
  const Complex transmitted = 1.0 / (std::cos(phase) + (admittance + 1.0 / admittance) * half_sine);
  return {(1.0 / admittance - admittance) * half_sine * transmitted, transmitted};
}

inline double time_step_of(const Outcome& outcome) {
  return std::get<double>(
      std::ranges::find(outcome.results.attributes, "time_step_s", &Attribute::name)->value);
}

/// The frequency of the highest peak in a trace's spectrum, under a Hann window.
inline double peak_frequency(const std::vector<double>& times, const std::vector<double>& trace, double low,
                             double high) {
  std::pair<double, double> best;
  for (int i = 0; i <= 4000; ++i) {
    const double frequency = std::lerp(low, high, i / 4000.0);
    Complex sum;
    for (std::size_t n = 0; n < trace.size(); n += 8) {
      sum += std::polar(square(std::sin(pi * times[n] / times.back())), 2 * pi * frequency * times[n]) *
             trace[n];
    }
    best = std::max(best, {std::abs(sum), frequency});
  }
  return best.second;
}

/// Every kind of material and source at once, on sides that are not multiples of the vector width.
inline constexpr auto field_medley = R"(
grid = {size = [0.021, 0.018, 0.023], cell = 0.001, layers = 5}
time.duration = 4e-10
material = [{name = "a", permittivity = 4, conductivity = 0.3, debye = [[9, 2e-11]], density = 1000},
            {name = "b", permittivity = [2, 3, 4], permeability = 2, lorentz = [[2, 9e9, 2e9]], drude = [[5e9, 3e9]]}]
object = [{center = [0.001, 0, 0.002], radius = 0.005, material = "a"},
          {shape = "box", min = [0.002, -1, 0.004], max = [1, 0.002, 1], material = "b"},
          {shape = "wire", from = [-0.007, -0.004, -0.006], to = [-0.002, 0.003, -0.004], material = "pec"}]
source = [{kind = "plane_wave", direction = [1, 2, 2], polarization = [2, -2, 1], band = [2e9, 15e9]},
          {position = [0.004, 0.0033, -0.008], polarization = [1, 1, 1], amplitude = 1e-8, band = [2e9, 15e9]},
          {kind = "magnetic_dipole", position = [0, 0.006, 0], amplitude = 1e-6, band = [2e9, 15e9]},
          {kind = "port", from = [-0.0005, 0.002, 0.0005], to = [-0.0005, 0.002, 0.0025], amplitude = 1e-3, band = [2e9, 15e9]}]
monitor = [{name = "p", position = [0.008, -0.005, 0.011]},
           {kind = "receiver", name = "r", position = [0.001, 0, 0.002], outputs = "Ez Hx Iy"},
           {kind = "port", name = "feed", frequencies = [5e9]},
           {kind = "sar", name = "dose", frequencies = [5e9]},
           {kind = "volume", name = "v", frequencies = [5e9, 9e9], stride = 3},
           {kind = "snapshot", name = "s", time = 3e-10}]
)";

/// Expects every number of two outcomes to agree within a relative error.
inline void expect_same_results(const Outcome& actual, const Outcome& expected, double tolerance) {
  const auto compare = [&](const std::vector<double>& a, const std::vector<double>& b,
                           const std::string& name) {
    const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
    EXPECT_TRUE(std::equal(a.begin(), a.end(), b.begin(), b.end(), same) || relative_rms(a, b) < tolerance)
        << name << ": " << relative_rms(a, b);
  };
  for (const Dataset& dataset : expected.results.datasets) {
    compare(actual.dataset(dataset.path), expected.dataset(dataset.path), dataset.path);
  }
  for (const Table& table : expected.results.tables) {
    for (const Column& column : table.columns) {
      compare(actual.column(table.name, column.name), column.values, table.name + " " + column.name);
    }
  }
}

}  // namespace warpglass::test
