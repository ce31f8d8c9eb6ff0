#include "compute/fdtd/monitors/far_field.hpp"

#include <numeric>
#include "compute/fdtd/grid/solids.hpp"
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
    : SurfaceMonitor(model, monitor, queue, enclosure(model), false), ground_axis_(ground_axis(model)) {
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
  Powers sum{ground_axis_ < 0 ? power(frequency) : power_to_infinity(frequency)};
  for (const PortMonitor& port : ports_) {
    sum.accepted += port.accepted_power(frequency);
    sum.available += port.available_power(frequency);
  }
  return sum;
}

/// What goes back along a mode port's guide is not radiated.
void FarFieldMonitor::finish() {
  SurfaceMonitor::finish();
  const Box box = enclosure(model_);
  for (const Source& source : model_.sources) {
    if (source.kind == Source::Kind::mode) {
      Bounds<double> guide = source.port.nodes.as<double>();
      guide.low[source.port.axis] = guide.high[source.port.axis] =
          (source.port.sign > 0 ? box.low : box.high)[source.port.axis];
      leave_out([&](Vec3 place) { return overlap(guide, {place.as<double>(), place.as<double>()}); });
    }
  }
}

std::vector<std::pair<FarFieldMonitor::FarField, double>> FarFieldMonitor::pattern(
    std::size_t frequency, const std::vector<Vec3>& directions) const {
  const auto stack = ground_axis_ < 0 ? std::nullopt
                                      : std::optional<LayerStack>(std::in_place, model_, ground_axis_,
                                                                  monitor_.frequencies[frequency]);
  std::vector<std::pair<FarField, double>> all;
  for (const FarField& field :
       stack ? radiate(frequency, directions, *stack) : radiate(frequency, directions)) {
    const auto [index, permeability] = stack ? stack->medium_towards(directions[all.size()].as<double>())
                                             : std::array{1.0, model_.impedance()};
    all.emplace_back(field, 2 * pi * (std::norm(field.x) + std::norm(field.y) + std::norm(field.z)) * index /
                                (vacuum_impedance * permeability));
  }
  return all;
}

/// The flux through the box would count the layers' surface waves too, so this integrates the pattern.
double FarFieldMonitor::power_to_infinity(std::size_t frequency) const {
  const LayerStack stack(model_, ground_axis_, monitor_.frequencies[frequency]);
  const Vec3d up = unit_vector<double>(ground_axis_);
  const double phase_across = 2 * pi * monitor_.frequencies[frequency] / light_speed *
                              max(stack.medium_towards(up)[0], stack.medium_towards(-up)[0]) *
                              length(model_.region().size());
  const int around = 12 + static_cast<int>(phase_across);
  const int down = 2 * (45 + static_cast<int>(phase_across));
  std::vector<Vec3> directions;
  std::vector<double> weights;
  for (int i = 0; i < down; ++i) {
    for (int j = 0; j < around; ++j) {
      const Vec3d way = spherical_axes(180 * (i + 0.5) / down, 360.0 * j / around)[0];
      directions.push_back((way.x * unit_vector<double>(next_axis(ground_axis_)) +
                            way.y * unit_vector<double>(last_axis(ground_axis_)) + way.z * up)
                               .as<float>());
      weights.push_back(std::hypot(way.x, way.y) * std::sin(0.5 * pi / down) / around);
    }
  }
  const auto values = pattern(frequency, directions);
  return std::inner_product(weights.begin(), weights.end(), values.begin(), 0.0, std::plus(),
                            [](double weight, const auto& value) { return weight * value.second; });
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
    for (const auto& [field, intensity] : pattern(index, directions)) {
      values.push_back(decibels(intensity / (ports_.empty() ? of.radiated : of.accepted)));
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
  const auto fields = pattern(frequency, directions);
  const Source* first = model_.reference();
  const auto append = [](Table& to, std::vector<double> row) {
    for (std::size_t i = 0; i < to.columns.size(); ++i) {
      to.columns[i].values.push_back(row.at(i));
    }
  };
  double peak = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto axes = spherical_axes(angles[i][0], angles[i][1]);
    const Complex along_theta = dot(fields[i].first, axes[1].as<Complex>());
    const Complex along_phi = dot(fields[i].first, axes[2].as<Complex>());
    const double sent = fields[i].second;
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
