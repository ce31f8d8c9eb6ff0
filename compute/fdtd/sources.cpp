#include "compute/fdtd/sources.hpp"

#include <algorithm>
#include <tuple>

namespace warpglass::fdtd {
namespace {

/// The table starts two steps before the pulse does, and ends with the pulse or soon after the run.
double table_steps(const Model& model, const Source& source) {
  constexpr double margin = 4;
  const double length = source.pulse.end() - source.pulse.middle + source.pulse.half_length();
  return std::min(std::ceil(length / model.grid.time_step), static_cast<double>(model.steps)) + margin;
}

/// Spread over the neighbouring edges as a probe would read them, which keeps the pair reciprocal.
void add_dipole(const Grid& grid, const Source& source, std::vector<EdgeCurrent>& currents) {
  const Vec3 place = grid.to_cells(source.position).as<float>();
  for (int axis = 0; axis < 3; ++axis) {
    const double strength =
        vacuum_impedance * source.amplitude * source.polarization[axis] / square(grid.cell);
    if (strength != 0) {
      for_each_corner(grid, axis, place, [&](Vec3i node, float weight) {
        currents.push_back({grid.index(node), axis, weight * strength, source.pulse});
      });
    }
  }
}

}  // namespace

Sources::Sources(const Model& model, Queue& queue)
    : queue_(queue), time_step_(model.grid.time_step), quiet_time_(model.quiet_time()) {
  std::vector<EdgeCurrent> currents;
  for (const Source& source : model.sources) {
    if (source.kind == Source::Kind::dipole) {
      add_dipole(model.grid, source, currents);
    } else {
      add_wave(model, source);
    }
  }
  std::sort(currents.begin(), currents.end(), [](const EdgeCurrent& a, const EdgeCurrent& b) {
    return std::tie(a.cell, a.axis) < std::tie(b.cell, b.axis);
  });
  currents_ = Buffer<EdgeCurrent>(queue, currents);
}

double Sources::table_bytes(const Model& model) {
  double bytes = 0;
  for (const Source& source : model.sources) {
    bytes += source.kind == Source::Kind::plane_wave
                 ? table_steps(model, source) * wave_samples_per_step * sizeof(WaveSample)
                 : 0;
  }
  return bytes;
}

void Sources::add_wave(const Model& model, const Source& source) {
  const Pulse& pulse = source.pulse;
  const double interval = time_step_ / wave_samples_per_step;
  const double start = pulse.middle - pulse.half_length() - 2 * time_step_;

  std::vector<WaveSample> table(static_cast<std::size_t>(table_steps(model, source)) * wave_samples_per_step);
  for (std::size_t i = 0; i < table.size(); ++i) {
    const auto value = [&](std::size_t later) {
      return static_cast<float>(pulse.at(start + static_cast<double>(i + later) * interval));
    };
    table[i] = {value(0), value(1) - value(0), value(wave_samples_per_step),
                value(wave_samples_per_step + 1) - value(wave_samples_per_step)};
  }

  const double delay_at_node_zero = dot(source.direction, model.grid.to_metres({})) / model.wave_speed();
  const double sample = std::max(-(delay_at_node_zero + start) / interval, -1e18);
  const Vec3d electric = source.amplitude * source.polarization;
  Wave wave{.table = Buffer<WaveSample>(queue_, table),
            .first_time = start - model.lead_time(source),
            .last_time = pulse.end() + model.lead_time(source)};
  wave.at_step_zero = {
      .electric = electric.as<float>(),
      .magnetic = (std::sqrt(model.background.permittivity) * cross(source.direction, electric)).as<float>(),
      .slowness = (model.grid.cell / (model.wave_speed() * interval) * source.direction).as<float>(),
      .fraction = static_cast<float>(sample - std::floor(sample)),
      .sample_at_node_zero = static_cast<std::int64_t>(std::floor(sample)),
      .table = wave.table.data(),
      .last_sample = std::ssize(table) - 1};
  waves_.push_back(std::move(wave));
}

Incident Sources::incident_at(std::int64_t step) const {
  const double time = static_cast<double>(step) * time_step_;
  Incident incident;
  for (const Wave& wave : waves_) {
    if (time >= wave.first_time && time <= wave.last_time) {
      PlaneWave& now = incident.waves.at(incident.count++) = wave.at_step_zero;
      now.sample_at_node_zero += wave_samples_per_step * step;
    }
  }
  return incident;
}

void Sources::inject(const Fields& fields, std::int64_t step) {
  const double time = (static_cast<double>(step) + 0.5) * time_step_;
  if (time < quiet_time_) {
    constexpr double flops_per_pulse = 50;  // a sine and an exponential
    launch(queue_,
           {.name = "sources",
            .bytes = 1.0 * sizeof(EdgeCurrent) * currents_.count(),
            .flops = flops_per_pulse * currents_.count(),
            .double_share = 1},
           {currents_.count()}, InjectCurrents{fields, currents_.data(), currents_.count(), time});
  }
}

}  // namespace warpglass::fdtd
