#include "compute/fdtd/results/plots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <complex>
#include <utility>

#include "compute/core/math/curve.hpp"
#include "compute/core/math/vec.hpp"
#include "compute/core/text.hpp"

namespace warpglass::fdtd {
namespace {

/// The magnitude of a trace's Fourier transform, under the falling half of a Hann window. That leaves a pulse
/// at the start whole, and still limits the spectral leakage from the truncated end.
std::vector<double> windowed_spectrum(const std::vector<double>& trace, double time_step, std::size_t stride,
                                      const std::vector<double>& frequencies) {
  const double interval = time_step * static_cast<double>(stride);
  std::vector<double> windowed;
  for (std::size_t i = 0; i < trace.size(); i += stride) {
    windowed.push_back(
        trace[i] * square(std::cos(0.5 * pi * static_cast<double>(i) / static_cast<double>(trace.size()))));
  }
  std::vector<double> sizes;
  for (const double frequency : frequencies) {
    // Goertzel's recurrence.
    const double angle = 2 * pi * frequency * interval;
    const double twice_cosine = 2 * std::cos(angle);
    double last = 0;
    double before = 0;
    for (const double value : windowed) {
      before = std::exchange(last, value + twice_cosine * last - before);
    }
    sizes.push_back(interval * std::abs(last - std::polar(1.0, -angle) * before));
  }
  return sizes;
}

Plot probe_spectrum(const Columns& columns, std::array<double, 2> band, std::size_t stride) {
  constexpr int points = 1001;
  if (band[0] == band[1]) {  // a continuous wave
    band = {0.5 * band[0], 1.5 * band[1]};
  }
  std::vector<double> frequencies;
  for (int i = 0; i < points && band[1] > 0; ++i) {
    frequencies.push_back(std::lerp(band[0], band[1], i / (points - 1.0)));
  }
  Plot plot = spectrum_plot(frequencies, "|E| (V/m/Hz)");
  plot.log_y = true;
  const std::vector<double> times = columns("time_s");
  for (const char* name : {"ex", "ey", "ez"}) {
    plot.series.push_back(
        {name, windowed_spectrum(columns(name), times.empty() ? 0 : times.front(), stride, frequencies)});
  }
  return plot;
}

}  // namespace

Columns columns_of(Table table) {
  return [table = std::move(table)](const std::string& name) {
    return std::ranges::find(table.columns, name, &Column::name)->values;
  };
}

Plot spectrum_plot(const std::vector<double>& frequencies, std::string y_label) {
  const bool is_optical = !frequencies.empty() && frequencies.front() >= 1e13;
  return {.x_label = is_optical ? "Frequency (THz)" : "Frequency (GHz)",
          .y_label = std::move(y_label),
          .x = scaled(frequencies, is_optical ? 1e-12 : 1e-9)};
}

Plot time_plot(const std::vector<double>& times, std::string y_label) {
  return {.x_label = "Time (ns)", .y_label = std::move(y_label), .x = scaled(times, 1e9)};
}

std::vector<std::string> port_titles(const std::string& name, PortRole role) {
  const std::string port = "Port " + name + ": ";
  if (role == PortRole::driven) {
    return {port + "S11", port + "impedance", port + "Smith chart"};
  }
  return role == PortRole::load ? std::vector{port + "received power"}
                                : std::vector{port + "received power", port + "S21"};
}

Plot port_plot(const Columns& columns, PortRole role, double resistance, std::size_t index) {
  Plot plot = spectrum_plot(columns("frequency_hz"), "");
  const auto show = [&](const char* y_label, std::vector<Series> series) {
    plot.y_label = y_label;
    plot.series = std::move(series);
    plot.reference_resistance = resistance;
    return plot;
  };
  if (role != PortRole::driven) {
    return index == 0 ? show("Received power (W)", {{"power", scaled(columns("power_w"), -1)}})
                      : show("|S21| (dB)", {{"S21", columns("s21_db")}});
  }
  if (index == 0) {
    return show("|S11| (dB)", {{"S11", columns("s11_db")}});
  }
  plot.smith = index == 2;
  return plot.smith ? show("S11", {{"S11", columns("s11_real"), columns("s11_imag")}})
                    : show("Impedance (Ω)", {{"resistance", columns("resistance_ohm")},
                                             {"reactance", columns("reactance_ohm")}});
}

std::vector<std::string> probe_titles(const std::string& name) {
  const std::string probe = "Probe " + name + ": ";
  return {probe + "E", probe + "H", probe + "spectrum"};
}

Plot probe_plot(const Columns& columns, std::array<double, 2> band, std::size_t stride, std::size_t index) {
  if (index == 2) {
    return probe_spectrum(columns, band, stride);
  }
  Plot plot = time_plot(columns("time_s"), index == 0 ? "E (V/m)" : "H (A/m)");
  for (const char axis : {'x', 'y', 'z'}) {
    const std::string name{index == 0 ? 'e' : 'h', axis};
    plot.series.push_back({name, columns(name)});
  }
  return plot;
}

std::string pattern_title(const std::string& name, double frequency) {
  return fmt::format("Pattern {}, {} (at the end)", name, with_prefix(frequency, "Hz"));
}

Plot pattern_plot(
    bool is_gain,
    const std::function<std::vector<double>(const std::vector<std::array<double, 2>>&)>& decibels) {
  Plot plot{.x_label = "θ from z; φ in xy (°)",
            .y_label = is_gain ? "Gain (dBi)" : "Directivity (dBi)",
            .polar = true};
  for (int degrees = 0; degrees <= 360 && decibels; degrees += 2) {
    plot.x.push_back(degrees);
  }
  for (int cut = 0; cut < 3 && decibels; ++cut) {
    std::vector<std::array<double, 2>> directions;
    directions.reserve(plot.x.size());
    for (const double angle : plot.x) {
      directions.push_back(cut < 2 ? std::array{angle, 90.0 * cut} : std::array{90.0, angle});
    }
    plot.series.push_back({std::array{"xz plane", "yz plane", "xy plane"}.at(cut), decibels(directions)});
  }
  return plot;
}

std::vector<std::string> receiver_titles(const std::string& name) {
  return {"Receiver " + name + ": E", "Receiver " + name + ": H and I"};
}

Plot SpectrumKind::plot(const std::vector<double>& frequencies, const Columns& columns) const {
  Plot plot = spectrum_plot(frequencies, y_label);
  for (std::size_t i = 0; columns && i < curves_and_columns.size(); ++i) {
    plot.series.push_back({curves_and_columns[i].first, columns(curves_and_columns[i].second)});
  }
  return plot;
}

const SpectrumKind& flux_spectrum() {
  static const SpectrumKind kind{"Flux", "Power (W)", {{"power", "power_w"}}};
  return kind;
}

const SpectrumKind& cross_section_spectrum() {
  static const SpectrumKind kind{
      "Cross sections",
      "Cross section (m²)",
      {{"scattering", "scattering_m2"}, {"absorption", "absorption_m2"}, {"backscatter", "backscatter_m2"}}};
  return kind;
}

const SpectrumKind& sar_spectrum() {
  static const SpectrumKind kind{"SAR",
                                 "SAR (W/kg)",
                                 {{"peak over 1 g", "peak_1g_w_kg"},
                                  {"peak over 10 g", "peak_10g_w_kg"},
                                  {"whole body", "whole_body_w_kg"}}};
  return kind;
}

const SpectrumKind& diffraction_spectrum() {
  static const SpectrumKind kind{"Diffraction",
                                 "Share of the incident power",
                                 {{"reflected", "reflectance"},
                                  {"transmitted", "transmittance"},
                                  {"reflected in order 0", "reflectance_0"},
                                  {"transmitted in order 0", "transmittance_0"}}};
  return kind;
}

Plot resonance_plot(const Columns& columns) {
  std::vector<double> frequencies;
  Series spikes{"Q"};
  const std::vector<double> qs = columns("q");
  for (const double frequency : columns("frequency_hz")) {
    spikes.values.insert(spikes.values.end(), {1, qs[frequencies.size() / 3], 1});
    frequencies.insert(frequencies.end(), {frequency * (1 - 1e-6), frequency, frequency * (1 + 1e-6)});
  }
  Plot plot = spectrum_plot(frequencies, "Q");
  plot.log_y = true;
  plot.series = {std::move(spikes)};
  return plot;
}

Plot energy_plot(const std::vector<double>& times, std::vector<double> joules) {
  Plot plot = time_plot(times, "Energy on the grid (J)");
  plot.log_y = true;
  plot.series = {{"energy", std::move(joules)}};
  return plot;
}

}  // namespace warpglass::fdtd
