#include "compute/fdtd/results/network_plots.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <utility>

#include "compute/core/math/vec.hpp"

namespace warpglass::fdtd {

std::string s_name(int row, int column, int ports) {
  return fmt::format("s{}{}{}", row + 1, ports < 10 ? "" : "_", column + 1);
}

std::vector<std::string> network_titles(const std::string& name) {
  const std::string network = "Network " + name + ": ";
  return {network + "S-parameters", network + "phases", network + "Smith chart",
          network + "reciprocity and passivity"};
}

/// Of more than two ports, the magnitudes and phases are those from port 1.
Plot network_plot(const Columns& columns, int ports, std::size_t index) {
  constexpr std::array labels{"|S| (dB)", "Phase (°)", "S", "Distance from reciprocal and passive"};
  Plot plot = spectrum_plot(columns("frequency_hz"), labels.at(index));
  plot.smith = index == 2;
  if (index == 3) {
    std::vector<double> excess = columns("largest_gain");
    std::ranges::transform(excess, excess.begin(), [](double gain) { return gain - 1; });
    plot.series = {{"largest |Sij − Sji|", columns("reciprocity_error")},
                   {"largest singular value − 1", excess}};
    return plot;
  }
  if (const std::vector<double> own = columns("impedance_1"); own.front() == own.back()) {
    plot.reference_resistance = own.front();
  }
  for (int i = 0; i < (plot.smith || ports > 2 ? ports : ports * ports); ++i) {
    const std::string name = plot.smith ? s_name(i, i, ports) : s_name(i % ports, i / ports, ports);
    Series curve{"S" + name.substr(1), columns(name + "_real"), columns(name + "_imag")};
    if (std::ranges::count(curve.values, 0.0) == std::ssize(curve.values)) {
      continue;
    }  // its port has not been driven yet
    if (index == 0) {
      curve = {curve.name, columns(name + "_db")};
    } else if (index == 1) {
      std::ranges::transform(std::exchange(curve.imaginary, {}), curve.values, curve.values.begin(),
                             [](double y, double x) { return 180 / pi * std::atan2(y, x); });
    }
    plot.series.push_back(std::move(curve));
  }
  return plot;
}

std::vector<std::string> mode_titles(int port) {
  const std::string mode = fmt::format("Mode of port {}: ", port);
  return {mode + "effective index", mode + "impedance", mode + "loss"};
}

Plot mode_plot(const Columns& columns, std::size_t index) {
  constexpr std::array<std::array<const char*, 3>, 3> kinds{
      {{"Effective index", "effective index", "effective_index"},
       {"Impedance (Ω)", "impedance", "impedance_ohm"},
       {"Loss (dB/m)", "loss", "loss_db_m"}}};
  const auto [label, curve, column] = kinds.at(index);
  Plot plot = spectrum_plot(columns("frequency_hz"), label);
  plot.series = {{curve, columns(column)}};
  return plot;
}

}  // namespace warpglass::fdtd
