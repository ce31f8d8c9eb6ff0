#include "compute/fdtd/monitors/far_field.hpp"

#include "compute/fdtd/results/plots.hpp"

namespace warpglass::fdtd {
namespace {

/// The unit vectors along r, θ and φ.
std::array<Vec3d, 3> spherical_axes(double theta_degrees, double phi_degrees) {
  const double theta = theta_degrees * pi / 180;
  const Vec3d level{std::cos(phi_degrees * pi / 180), std::sin(phi_degrees * pi / 180), 0};
  const Vec3d up{0, 0, 1};
  return {std::sin(theta) * level + std::cos(theta) * up, std::cos(theta) * level - std::sin(theta) * up,
          cross(up, level)};
}

/// A ratio in decibels, with a floor so that a null stays finite.
double decibels(double ratio) {
  return 10 * std::log10(max(1e-30, ratio));
}

}  // namespace

FarFieldMonitor::FarFieldMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue)
    : SurfaceMonitor(model, monitor, queue, enclosure(model), false) {
  for (int i = 0; i < std::ssize(model.sources); ++i) {
    const Source& source = model.sources[i];
    if (source.kind == Source::Kind::port && source.amplitude != 0 && source.port.resistance > 0) {
      parts_.push_back(&ports_.emplace_back(
          model, port_settings_.emplace_back(Monitor{.frequencies = monitor.frequencies, .source = i}),
          queue));
    }
  }
}

FarFieldMonitor::Powers FarFieldMonitor::powers(std::size_t frequency) const {
  Powers sum{power(frequency)};
  for (const PortMonitor& port : ports_) {
    sum.accepted += port.accepted_power(frequency);
    sum.available += port.available_power(frequency);
  }
  return sum;
}

/// 4π times the radiation intensity, in W.
double FarFieldMonitor::intensity(const FarField& field) const {
  return 2 * pi * (std::norm(field.x) + std::norm(field.y) + std::norm(field.z)) /
         (vacuum_impedance * model_.impedance());
}

std::vector<std::string> FarFieldMonitor::plot_titles() const {
  std::vector<std::string> titles;
  for (std::size_t i = 0; i < std::min(monitor_.frequencies.size(), max_plotted_patterns); ++i) {
    titles.push_back(pattern_title(monitor_.name, monitor_.frequencies[i]));
  }
  return titles;
}

Plot FarFieldMonitor::plot(std::size_t index) {
  if (!finished_) {
    return pattern_plot(!ports_.empty(), {});
  }
  const Powers of = powers(index);
  return pattern_plot(!ports_.empty(), [&](const std::vector<std::array<double, 2>>& angles) {
    std::vector<Vec3> directions;
    directions.reserve(angles.size());
    for (const auto& [theta, phi] : angles) {
      directions.push_back(spherical_axes(theta, phi)[0].as<float>());
    }
    std::vector<double> values;
    values.reserve(angles.size());
    for (const FarField& field : radiate(index, directions)) {
      values.push_back(decibels(intensity(field) / (ports_.empty() ? of.radiated : of.accepted)));
    }
    return values;
  });
}

void FarFieldMonitor::add_rows(std::size_t frequency, Table& table, Table& summary) const {
  const int steps = monitor_.polar_steps;
  std::vector<std::array<double, 2>> angles;
  std::vector<Vec3> directions;
  for (int theta = 0; theta <= steps; ++theta) {
    for (int phi = 0; phi < 2 * steps; ++phi) {
      angles.push_back({180.0 * theta / steps, 180.0 * phi / steps});
      directions.push_back(spherical_axes(angles.back()[0], angles.back()[1])[0].as<float>());
    }
  }
  const Powers of = powers(frequency);
  const std::vector<FarField> fields = radiate(frequency, directions);
  const Source* first = model_.reference();
  const auto append = [](Table& to, std::vector<double> row) {
    for (std::size_t i = 0; i < to.columns.size(); ++i) {
      to.columns[i].values.push_back(row.at(i));
    }
  };
  double peak = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto axes = spherical_axes(angles[i][0], angles[i][1]);
    const Complex along_theta = dot(fields[i], axes[1].as<Complex>());
    const Complex along_phi = dot(fields[i], axes[2].as<Complex>());
    const double sent = intensity(fields[i]);
    const double area = 4 * pi * (std::norm(along_theta) + std::norm(along_phi)) /
                        square(first != nullptr ? first->amplitude : 1);
    append(table, {monitor_.frequencies[frequency], angles[i][0], angles[i][1], along_theta.real(),
                   along_theta.imag(), along_phi.real(), along_phi.imag(), decibels(sent / of.radiated),
                   ports_.empty() ? area : decibels(sent / of.accepted), decibels(sent / of.available)});
    peak = std::max(peak, sent);
  }
  append(summary, {monitor_.frequencies[frequency], of.radiated, decibels(peak / of.radiated),
                   decibels(peak / of.accepted), of.accepted, of.radiated / of.accepted});
}

void FarFieldMonitor::add_results(Results& results) {
  Table table{monitor_.name,
              {{"frequency_hz", "Hz"},
               {"theta_deg", "degree"},
               {"phi_deg", "degree"},
               {"e_theta_real", "V"},
               {"e_theta_imag", "V"},
               {"e_phi_real", "V"},
               {"e_phi_imag", "V"},
               {"directivity_dbi", "dBi"}}};
  Table summary{monitor_.name + ".summary",
                {{"frequency_hz", "Hz"}, {"radiated_w", "W"}, {"peak_directivity_dbi", "dBi"}}};
  if (!ports_.empty()) {
    table.columns.insert(table.columns.end(), {{"gain_dbi", "dBi"}, {"realized_gain_dbi", "dBi"}});
    summary.columns.insert(summary.columns.end(),
                           {{"peak_gain_dbi", "dBi"}, {"accepted_w", "W"}, {"efficiency", "1"}});
  } else if (model_.reference() != nullptr && model_.reference()->kind == Source::Kind::plane_wave) {
    table.columns.push_back({"cross_section_m2", "m^2"});
  }
  for (std::size_t frequency = 0; frequency < monitor_.frequencies.size(); ++frequency) {
    add_rows(frequency, table, summary);
  }
  results.tables.push_back(std::move(table));
  results.tables.push_back(std::move(summary));
}

}  // namespace warpglass::fdtd
