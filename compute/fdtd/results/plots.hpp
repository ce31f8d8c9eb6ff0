#pragma once

// The monitors' plots, from the columns of their tables. A running simulation and a stored run share them, so
// that their curves can be laid over each other.

#include <array>
#include <functional>

#include "compute/core/run/results.hpp"

namespace warpglass::fdtd {

/// Gives a table's column by its name.
using Columns = std::function<std::vector<double>(const std::string&)>;

Columns columns_of(Table table);

/// A plot with no curves, against frequencies in Hz or times in seconds.
Plot spectrum_plot(const std::vector<double>& frequencies, std::string y_label);
Plot time_plot(const std::vector<double>& times, std::string y_label);

enum class PortRole : std::uint8_t { driven, load_of_port, load };

std::vector<std::string> port_titles(const std::string& name, PortRole role);
Plot port_plot(const Columns& columns, PortRole role, double resistance, std::size_t index);

std::vector<std::string> probe_titles(const std::string& name);
/// The spectrum covers `band`, in Hz, from every `stride`th sample.
Plot probe_plot(const Columns& columns, std::array<double, 2> band, std::size_t stride, std::size_t index);

inline constexpr std::size_t max_plotted_patterns = 16;
std::string pattern_title(const std::string& name, double frequency);
/// Three polar cuts. `decibels` takes pairs of θ and φ in degrees, and may be null for an empty plot.
Plot pattern_plot(
    bool is_gain,
    const std::function<std::vector<double>(const std::vector<std::array<double, 2>>&)>& decibels);

inline constexpr int max_plotted_frequencies = 8;
inline std::string line_title(const std::string& name) {
  return "Line " + name;
}
inline Plot empty_line_plot() {
  return {.x_label = "Distance along the line (mm)", .y_label = "|E| (V/m)"};
}

std::vector<std::string> receiver_titles(const std::string& name);
inline const char* receiver_label(bool electric) {
  return electric ? "E (V/m)" : "H (A/m), I (A)";
}

/// A monitor's one plot, whose curves are columns of its table.
struct SpectrumKind {
  const char* noun;
  const char* y_label;
  std::vector<std::pair<const char*, const char*>> curves_and_columns;

  std::string title(const std::string& name) const { return noun + (" " + name) + " (at the end)"; }
  /// With null columns, the plot has no curves yet.
  Plot plot(const std::vector<double>& frequencies, const Columns& columns) const;
};

const SpectrumKind& flux_spectrum();
const SpectrumKind& cross_section_spectrum();
const SpectrumKind& sar_spectrum();
const SpectrumKind& diffraction_spectrum();

inline std::string resonance_title(const std::string& name) {
  return "Resonances " + name;
}
/// Each mode is a spike that is as high as its Q.
Plot resonance_plot(const Columns& columns);

inline constexpr const char* energy_title = "Energy";
Plot energy_plot(const std::vector<double>& times, std::vector<double> joules);

}  // namespace warpglass::fdtd
