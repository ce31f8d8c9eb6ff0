#include "compute/fdtd/sources/sources.hpp"

#include <algorithm>

#include "compute/core/device/launch.hpp"
#include "compute/fdtd/solver/pml_grading.hpp"

namespace warpglass::fdtd {
namespace {

/// The length of a wave's table. It starts two time steps before the pulse, and ends with the pulse or soon
/// after the run.
double table_steps(const FieldModel& model, const Source& source) {
  constexpr double margin = 4;
  const double length = source.pulse.end() - source.pulse.middle + source.pulse.half_length();
  return std::min(std::ceil(length / model.grid.time_step), static_cast<double>(model.steps)) + margin;
}

}  // namespace

Sources::Sources(const FieldModel& model, Queue& queue, const std::array<PmlGrading, 3>& gradings)
    : model_(model), queue_(queue) {
  for (const Source& source : model.sources) {
    if (source.kind == Source::Kind::plane_wave) {
      add_wave(source, gradings);
    }
  }
}

double Sources::table_bytes(const FieldModel& model) {
  double bytes = 0;
  for (const Source& source : model.sources) {
    bytes += source.kind == Source::Kind::plane_wave
                 ? table_steps(model, source) * wave_samples_per_step * sizeof(WaveSample)
                 : 0;
  }
  return bytes;
}

double Sources::max_tagged_cells(const FieldModel& model) {
  constexpr double around_a_point = 27;
  double tagged_cells = 0;
  for (const Source& source : model.sources) {
    tagged_cells += source.kind == Source::Kind::port ? source.port.in_parallel() * source.port.in_series()
                                                      : around_a_point;
  }
  return tagged_cells;
}

void Sources::add_wave(const Source& source, const std::array<PmlGrading, 3>& gradings) {
  const Pulse& pulse = source.pulse;
  const double interval = model_.grid.time_step / wave_samples_per_step;
  const double start = pulse.middle - pulse.half_length() - 2 * model_.grid.time_step;

  std::vector<WaveSample> table(static_cast<std::size_t>(table_steps(model_, source)) *
                                wave_samples_per_step);
  for (std::size_t i = 0; i < table.size(); ++i) {
    const auto value = [&](std::size_t later) {
      return static_cast<float>(pulse.at(start + static_cast<double>(i + later) * interval));
    };
    table[i] = {value(0), value(1) - value(0), value(wave_samples_per_step),
                value(wave_samples_per_step + 1) - value(wave_samples_per_step)};
  }

  const double delay_at_node_zero = dot(source.direction, model_.grid.to_metres({})) / model_.wave_speed();
  const double sample = std::max(-(delay_at_node_zero + start) / interval, -1e18);
  const Vec3d electric = source.amplitude * source.polarization;
  const double two_steps = 2 * model_.grid.time_step;  // the tiled kernel takes time steps in pairs
  Wave wave{.table = Buffer<WaveSample>(queue_, table),
            .first_step = 2 * std::floor((start - model_.lead_time(source)) / two_steps) - 2,
            .end_step = 2 * std::floor((pulse.end() + model_.lead_time(source)) / two_steps) + 4};
  wave.at_step_zero = {
      .electric = electric.as<float>(),
      .magnetic = (cross(source.direction, electric) / model_.impedance()).as<float>(),
      .slowness = (model_.grid.cell / (model_.wave_speed() * interval) * source.direction).as<float>(),
      .fraction = static_cast<float>(sample - std::floor(sample)),
      .sample_at_node_zero = static_cast<std::int64_t>(std::floor(sample)),
      .table = wave.table.data(),
      .last_sample = std::ssize(table) - 1};
  if (fades_along(model_, source, 0) || fades_along(model_, source, 1) || fades_along(model_, source, 2)) {
    for (int axis = 0; axis < 3; ++axis) {
      wave.fades.at(axis) = Buffer<float>(queue_, fading(model_, source, axis, gradings.at(axis)));
      wave.at_step_zero.fade.at(axis) = wave.fades.at(axis).data();
    }
  }
  waves_.push_back(std::move(wave));
}

Incident Sources::incident_at(std::int64_t step, int steps) const {
  Incident incident;
  for (const Wave& wave : waves_) {
    if (static_cast<double>(step + steps) >= wave.first_step + 2 &&
        static_cast<double>(step) < wave.end_step) {
      PlaneWave& now = incident.waves.at(incident.count++) = wave.at_step_zero;
      now.sample_at_node_zero += wave_samples_per_step * step;
    }
  }
  return incident;
}

std::int64_t Sources::next_change(std::int64_t step) const {
  auto next = static_cast<double>(model_.steps);
  for (const Wave& wave : waves_) {
    for (const double change : {wave.first_step, wave.end_step}) {
      next = change > static_cast<double>(step) ? std::min(next, change) : next;
    }
  }
  return static_cast<std::int64_t>(next);
}

void Sources::place(int trace, TaggedCellList& cells) {
  currents_.clear();
  for (int i = 0; i < std::ssize(model_.sources); ++i) {
    const Source& source = model_.sources[i];
    if (source.kind == Source::Kind::port) {
      place_port(i, cells);
    } else if (source.kind != Source::Kind::plane_wave) {
      place_dipole(i, source.position + trace * model_.scan.source_step, cells);
    }
  }
}

/// Spreads a dipole over the neighbouring edges with a probe's weights, which keeps the pair reciprocal.
/// gprMax uses the nearest node.
void Sources::place_dipole(int index, Vec3d position, TaggedCellList& cells) {
  const Grid& grid = model_.grid;
  const Source& source = model_.sources[index];
  const bool magnetic = source.kind == Source::Kind::magnetic_dipole;
  for (int axis = 0; axis < 3; ++axis) {
    const int component = (magnetic ? 3 : 0) + axis;
    const double strength = (magnetic ? 1 : vacuum_impedance) * source.amplitude * source.polarization[axis] /
                            (grid.cell * grid.sides()[axis]);
    const Vec3 place = model_.like_gprmax()
                           ? nearest_node(grid.to_cells(position)).as<float>() + stagger(component)
                           : grid.to_cells(position).as<float>();
    if (strength != 0) {
      for_each_corner(grid, component, place, [&](Vec3i node, float weight) {
        currents_.push_back({cells.slot(component, node), index, -weight * strength});
        cells.at(node).driven = true;
      });
    }
  }
}

/// Places a port as its Norton equivalent: a conductance, and the source's short-circuit current.
void Sources::place_port(int index, TaggedCellList& cells) {
  const Grid& grid = model_.grid;
  const Source& source = model_.sources[index];
  const Port& port = source.port;
  const double volts = port.sign * source.amplitude;
  const double column_resistance = port.resistance * port.in_parallel();
  const Vec3i edges = port.edges();
  for (int i = 0; i < edges.x * edges.y * edges.z; ++i) {
    Vec3i node = port.nodes.low + Vec3i{i / edges.z / edges.y, i / edges.z % edges.y, i % edges.z};
    for (int axis = 0; axis < 3; ++axis) {
      node[axis] %= grid.cells[axis];
    }
    TaggedCellList::TaggedCell& tag = cells.at(node);
    tag.driven = true;
    if (port.resistance > 0) {
      tag.lumped.conductivity[port.axis] +=
          port.in_series() * square(grid.sides()[port.axis]) / (column_resistance * grid.cell_volume());
      currents_.push_back(
          {cells.slot(port.axis, node), index, -vacuum_impedance * volts / (column_resistance * grid.cell)});
    } else {
      tag.lumped.forced[port.axis] = true;
      currents_.push_back(
          {cells.slot(port.axis, node), index, -volts / (port.in_series() * grid.cell), true});
    }
  }
}

void Sources::connect(const FieldStorage& storage, int max_steps) {
  std::vector<Drive> drives;
  drives.reserve(currents_.size());
  for (const Current& current : currents_) {
    drives.push_back(
        {current.slot, current.source,
         static_cast<float>(current.strength * (current.forced ? 1 : storage.gain(current.slot)))});
  }
  std::stable_sort(drives.begin(), drives.end(),
                   [](const Drive& a, const Drive& b) { return a.slot < b.slot; });
  drives_ = Buffer<Drive>(queue_, drives);
  signals_ = Buffer<float>(queue_, model_.sources.size() * max_steps);
  rows_in_use_ = 0;
}

/// A source's signal. A current is sampled half way through the field's time step; gprMax uses other times.
double Sources::signal(const Source& source, std::int64_t step) const {
  const bool magnetic = source.kind == Source::Kind::magnetic_dipole;
  const bool forced = source.kind == Source::Kind::port && source.port.resistance == 0;
  double offset = magnetic ? 0 : (forced ? 1 : 0.5);
  if (model_.e_first()) {
    offset = magnetic ? -1 : 0;
  } else if (model_.convention == Convention::gprmax_3_1_7) {
    offset = magnetic || forced ? 0.5 : 0;
  }
  return source.signal((static_cast<double>(step) + offset) * model_.grid.time_step);
}

void Sources::drive(FieldStorage& storage, std::int64_t first_step, int steps) {
  if (currents_.empty()) {
    return;
  }
  const auto sources = static_cast<int>(model_.sources.size());
  std::vector<float> signals(static_cast<std::size_t>(sources) * std::max(steps, rows_in_use_));
  const int rows = static_cast<int>(signals.size()) / sources;
  const bool was_silent = std::exchange(rows_in_use_, 0) == 0;
  for (int i = 0; i < sources * steps; ++i) {
    const Source& source = model_.sources[i % sources];
    signals[i] = source.kind == Source::Kind::plane_wave
                     ? 0
                     : static_cast<float>(signal(source, first_step + i / sources));
    rows_in_use_ = signals[i] != 0 ? steps : rows_in_use_;
  }
  if (was_silent && rows_in_use_ == 0) {
    return;
  }
  signals_.upload(signals);
  const double values = 1.0 * drives_.count() * rows;
  launch(queue_, {"sources", 2 * sizeof(float) * values, 2 * values}, {drives_.count(), rows, 16384},
         SpreadSignals{drives_.data(), drives_.count(), signals_.data(), sources, storage.drives(),
                       storage.solver().tagged_cells.row()});
}

}  // namespace warpglass::fdtd
