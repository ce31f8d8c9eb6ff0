#include "compute/fdtd/results/present.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/core/math/curve.hpp"
#include "compute/core/text.hpp"
#include "compute/core/units/quantity.hpp"
#include "compute/fdtd/results/network_plots.hpp"
#include "compute/fdtd/results/plots.hpp"
#include "compute/fdtd/scene/read_parts.hpp"

namespace warpglass::fdtd {
namespace {

/// One monitor's group in a data.h5.
struct StoredMonitor {
  SharedData data;
  std::string name;
  Monitor::Kind kind;
  double resistance = 0;         ///< A port's.
  std::array<double, 2> band{};  ///< The sources'.

  bool has(const std::string& column) const { return data->has("/" + name + "/" + column); }
  std::vector<double> operator()(const std::string& column) const {
    return data->values("/" + name + "/" + column);
  }
  StoredMonitor summary() const { return {data, name + ".summary", kind}; }
  int network_ports() const {
    int ports = 0;
    while (has(fmt::format("impedance_{}", ports + 1))) {
      ++ports;
    }
    return ports;
  }
  PortRole role() const {
    return has("s11_db") ? PortRole::driven : (has("s21_db") ? PortRole::load_of_port : PortRole::load);
  }
};

std::vector<StoredMonitor> stored_monitors(const Scene& scene, const SharedData& data) {
  std::vector<Source> sources;
  std::vector<double> resistances;
  for (const Entry& entry : scene.entries("source")) {
    if (sources.emplace_back(read_source(entry)).is_port()) {
      resistances.push_back(sources.back().port.resistance);
    }
  }
  std::vector<StoredMonitor> monitors;
  for (const Entry& entry : scene.entries("monitor")) {
    const std::size_t port = entry.integer("port") - 1;
    monitors.push_back({data, entry.text("name"), entry.choice<Monitor::Kind>("kind"),
                        port < resistances.size() ? resistances[port] : 0, band_of_sources(sources)});
  }
  // As in a running simulation, the frequency-domain results come first.
  std::ranges::stable_partition(monitors,
                                [](const StoredMonitor& monitor) { return monitor.has("frequency_hz"); });
  return monitors;
}

Plot stored_probe_plot(const StoredMonitor& probe, std::size_t index) {
  constexpr double samples_in_period = 8;
  const std::vector<double> times = probe("time_s");
  const double stride = times.empty() ? 1 : 1 / (samples_in_period * probe.band[1] * times.front());
  return probe_plot(probe, probe.band, stride > 1 ? static_cast<std::size_t>(std::min(stride, 1e6)) : 1,
                    index);
}

Plot stored_line_plot(const StoredMonitor& line) {
  const std::vector<double> frequencies = line("frequency_hz");
  const std::vector<double> sizes = line("e_abs");
  const std::array places{line("x_m"), line("y_m"), line("z_m")};
  const StoredData::Shape shape = line.data->shape("/" + line.name + "/e_real");
  const std::size_t points = shape.at(1);

  Plot plot = empty_line_plot();
  const auto place = [&](std::size_t i) { return Vec3d{places[0].at(i), places[1].at(i), places[2].at(i)}; };
  for (std::size_t i = 0; i < points; ++i) {
    plot.x.push_back(1e3 * length(place(i) - place(0)));
  }
  for (std::size_t i = 0; i < shape[0]; i += (shape[0] - 1) / max_plotted_frequencies + 1) {
    Series& series = plot.series.emplace_back(with_prefix(frequencies.at(i * points), "Hz"));
    for (std::size_t point = 0; point < points; ++point) {
      series.values.push_back(sizes.at(i * points + point));
    }
  }
  return plot;
}

/// Of a scan, the last trace.
Plot stored_receiver_plot(const StoredMonitor& receiver, bool electric) {
  const auto traces =
      static_cast<std::size_t>(receiver.has("trace") ? std::max(1.0, receiver("trace").back()) : 1);
  const auto last_trace = [&](const std::string& column) {
    const std::vector<double> all = receiver(column);
    std::vector<double> values;
    for (std::size_t row = traces - 1; row < all.size(); row += traces) {
      values.push_back(all[row]);
    }
    return values;
  };
  Plot plot = time_plot(last_trace("time_s"), receiver_label(electric));
  for (const char* name : {"Ex", "Ey", "Ez", "Hx", "Hy", "Hz", "Ix", "Iy", "Iz"}) {
    if ((name[0] == 'E') == electric && receiver.has(name)) {
      plot.series.push_back({name, last_trace(name)});
    }
  }
  return plot;
}

void add_plots(const StoredMonitor& monitor, std::vector<StoredPlot>& plots) {
  const auto add = [&](const std::vector<std::string>& titles, const std::function<Plot(std::size_t)>& read) {
    for (std::size_t index = 0; index < titles.size(); ++index) {
      plots.push_back({titles[index], [read, index] { return read(index); }});
    }
  };
  const auto add_spectrum = [&](const SpectrumKind& kind) {
    add({kind.title(monitor.name)},
        [&kind, monitor](std::size_t) { return kind.plot(monitor("frequency_hz"), monitor); });
  };

  switch (monitor.kind) {
    case Monitor::Kind::port:
      return add(port_titles(monitor.name, monitor.role()), [monitor](std::size_t index) {
        return port_plot(monitor, monitor.role(), monitor.resistance, index);
      });
    case Monitor::Kind::probe:
      return add(probe_titles(monitor.name),
                 [monitor](std::size_t index) { return stored_probe_plot(monitor, index); });
    case Monitor::Kind::receiver:
      return add(receiver_titles(monitor.name),
                 [monitor](std::size_t index) { return stored_receiver_plot(monitor, index == 0); });
    case Monitor::Kind::line:
      return add({line_title(monitor.name)}, [monitor](std::size_t) { return stored_line_plot(monitor); });
    case Monitor::Kind::network:
      return add(network_titles(monitor.name), [monitor](std::size_t index) {
        return network_plot(monitor, monitor.network_ports(), index);
      });
    case Monitor::Kind::resonance:
      return add({resonance_title(monitor.name)}, [monitor](std::size_t) { return resonance_plot(monitor); });
    case Monitor::Kind::diffraction:
      return add({diffraction_spectrum().title(monitor.name)}, [sums = monitor.summary()](std::size_t) {
        return diffraction_spectrum().plot(sums("frequency_hz"), sums);
      });
    case Monitor::Kind::flux:
      return add_spectrum(flux_spectrum());
    case Monitor::Kind::cross_section:
      return add_spectrum(cross_section_spectrum());
    case Monitor::Kind::sar:
      return add_spectrum(sar_spectrum());
    case Monitor::Kind::far_field: {
      std::vector<std::string> titles;
      for (const double frequency : StoredPattern::frequencies(*monitor.data, monitor.name)) {
        titles.push_back(pattern_title(monitor.name, frequency));
      }
      titles.resize(std::min(titles.size(), max_plotted_patterns));
      return add(titles, [monitor](std::size_t index) {
        return StoredPattern(*monitor.data, monitor.name, index).plot();
      });
    }
    default:
      return;
  }
}

/// Collects the key figures of one monitor.
class KeyFigures {
 public:
  KeyFigures(const StoredMonitor& monitor, std::vector<KeyFigure>& figures)
      : monitor_(monitor), figures_(figures) {}

  void collect() {
    const Monitor::Kind kind = monitor_.kind;
    if (kind == Monitor::Kind::port && monitor_.role() == PortRole::driven) {
      add_match();
    } else if (kind == Monitor::Kind::port) {
      add_peak(monitor_, "s21_db", "highest S21", "dB");
    } else if (kind == Monitor::Kind::far_field) {
      add_peak(monitor_.summary(), "peak_gain_dbi", "gain", "dBi");
      add_peak(monitor_.summary(), "peak_directivity_dbi", "directivity", "dBi");
      add_peak(monitor_.summary(), "efficiency", "efficiency", "%", 100);
    } else if (kind == Monitor::Kind::sar) {
      add_peak(monitor_, "peak_1g_w_kg", "peak SAR over 1 g", "W/kg");
      add_peak(monitor_, "peak_10g_w_kg", "peak SAR over 10 g", "W/kg");
      add_peak(monitor_, "whole_body_w_kg", "whole-body SAR", "W/kg");
      add_peak(monitor_, "absorbed_w", "absorbed power", "W");
    } else if (kind == Monitor::Kind::cross_section) {
      add_peak(monitor_, "scattering_m2", "scattering", "m²");
      add_peak(monitor_, "absorption_m2", "absorption", "m²");
      add_peak(monitor_, "backscatter_m2", "radar cross section", "m²");
    } else if (kind == Monitor::Kind::network) {
      add_network();
    } else if (kind == Monitor::Kind::resonance) {
      add_resonances();
    } else if (kind == Monitor::Kind::diffraction) {
      add_peak(monitor_.summary(), "reflectance", "reflected", "%", 100);
      add_peak(monitor_.summary(), "transmittance", "transmitted", "%", 100);
    } else if (kind == Monitor::Kind::flux) {
      add_peak(monitor_, "power_w", "power", "W");
    }
  }

 private:
  static std::string hertz(double frequency) { return units::quantity_text(frequency, "Hz", 4); }

  void add(const std::string& what, std::string text) {
    figures_.push_back({monitor_.name + ": " + what, std::move(text)});
  }

  /// A column's value or, over several frequencies, its highest.
  void add_peak(const StoredMonitor& table, const char* column, const char* what, const char* unit,
                double scale = 1) {
    const std::vector<double> frequencies = table.has(column) ? table("frequency_hz") : std::vector<double>();
    if (const Curve curve(frequencies, frequencies.empty() ? frequencies : table(column));
        !curve.is_empty()) {
      const CurvePoint peak = curve.maximum();
      const std::string value = units::quantity_text(scale * peak.y, unit, 3);
      const std::string where = " at " + hertz(peak.x);
      frequencies.size() == 1 ? add(what + where, value) : add(what, value + where);
    }
  }

  void add_network() {
    const int ports = monitor_.network_ports();
    if (ports == 0) {
      return;
    }
    const CurvePoint dip = Curve(monitor_("frequency_hz"), monitor_(s_name(0, 0, ports) + "_db")).minimum();
    add("lowest S11", fmt::format("{:.1f} dB at {}", dip.y, hertz(dip.x)));
    for (int port = 1; port < std::min(ports, 4); ++port) {
      add_peak(monitor_, (s_name(port, 0, ports) + "_db").c_str(),
               fmt::format("highest S{}1", port + 1).c_str(), "dB");
    }
    if (ports > 1) {
      add("reciprocal within", fmt::format("{:.2g}", std::ranges::max(monitor_("reciprocity_error"))));
    }
    add("passive within",
        fmt::format("{:.2g}", std::max(0.0, std::ranges::max(monitor_("largest_gain")) - 1)));
  }

  void add_resonances() {
    constexpr std::size_t max_listed = 6;
    const std::vector<double> frequencies = monitor_("frequency_hz");
    const std::vector<double> qs = monitor_("q");
    for (std::size_t i = 0; i < std::min(frequencies.size(), max_listed); ++i) {
      add(fmt::format("resonance {}", i + 1),
          fmt::format("{}, Q = {:.4g}", units::quantity_text(frequencies[i], "Hz", 6), qs.at(i)));
    }
    if (frequencies.empty()) {
      add("resonances", "none in the band");
    }
  }

  void add_match() {
    const std::vector<double> frequencies = monitor_("frequency_hz");
    const Curve s11(frequencies, monitor_("s11_db"));
    const Curve resistance(frequencies, monitor_("resistance_ohm"));
    const Curve reactance(frequencies, monitor_("reactance_ohm"));
    if (s11.is_empty() || resistance.is_empty() || reactance.is_empty()) {
      return;
    }
    const CurvePoint dip = s11.minimum();
    const auto band = dip.y < matched_decibels ? s11.crossings(dip.x, matched_decibels) : std::nullopt;
    add("resonance", s11.is_at_end(dip.x) ? "none in the band" : hertz(dip.x));
    add("lowest S11", fmt::format("{:.1f} dB", dip.y));
    add("−10 dB bandwidth",
        band ? fmt::format("{} ({:.1f}%)", units::quantity_text(band->second - band->first, "Hz", 3),
                           200 * (band->second - band->first) / (band->second + band->first))
             : (dip.y < matched_decibels ? "past the band's end" : "none"));
    add("impedance there", units::impedance_text(resistance.at(dip.x), reactance.at(dip.x)));
  }

  const StoredMonitor& monitor_;
  std::vector<KeyFigure>& figures_;
};

/// The first far-field monitor's pattern, at the frequency where it radiates the most.
std::vector<SceneShape> pattern_shapes(const std::vector<StoredMonitor>& monitors,
                                       const Bounds<double>& bounds) {
  const auto monitor = std::ranges::find(monitors, Monitor::Kind::far_field, &StoredMonitor::kind);
  if (monitor == monitors.end()) {
    return {};
  }
  const std::vector<double> watts = monitor->summary()("radiated_w");
  const StoredPattern pattern(*monitor->data, monitor->name, std::ranges::max_element(watts) - watts.begin());
  const double radius = 0.45 * length(bounds.size());
  return {{.mesh = std::make_shared<ShapeMesh>(pattern.surface()),
           .placement =
               Affine<double>::shifting(bounds.center()) * Affine<double>::scaling({radius, radius, radius}),
           .color = {255, 255, 255, 215}}};
}

}  // namespace

Presentation present(const Scene& scene, const SharedData& data) {
  const std::vector<StoredMonitor> monitors = stored_monitors(scene, data);
  Presentation presentation{.fields = stored_fields(scene, data)};
  for (const StoredMonitor& monitor : monitors) {
    add_plots(monitor, presentation.plots);
  }
  for (int port = 1; port <= static_cast<int>(scene.count("source")); ++port) {
    const StoredMonitor mode{data, fmt::format("_modes/port{}", port), Monitor::Kind::network};
    const std::vector<std::string> titles =
        mode.has("frequency_hz") ? mode_titles(port) : std::vector<std::string>();
    for (std::size_t index = 0; index < titles.size(); ++index) {
      presentation.plots.push_back({titles[index], [mode, index] { return mode_plot(mode, index); }});
    }
  }
  if (data->has("/_energy/time_s")) {
    presentation.plots.push_back(
        {energy_title,
         [data] { return energy_plot(data->values("/_energy/time_s"), data->values("/_energy/energy_j")); }});
  }
  presentation.key_figures = [monitors] {
    std::vector<KeyFigure> figures;
    for (const StoredMonitor& monitor : monitors) {
      KeyFigures(monitor, figures).collect();
    }
    return figures;
  };
  presentation.shapes = [monitors](const Bounds<double>& bounds) { return pattern_shapes(monitors, bounds); };
  return presentation;
}

}  // namespace warpglass::fdtd
