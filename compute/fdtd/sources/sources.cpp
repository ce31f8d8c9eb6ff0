#include "compute/fdtd/sources/sources.hpp"

#include <algorithm>

#include "compute/core/device/launch.hpp"
#include "compute/fdtd/sources/beam.hpp"

namespace warpglass::fdtd {

Sources::Sources(const FieldModel& model, const FieldStorage& storage, const PortModes& modes, Queue& queue)
    : model_(model), stepped_(storage.stepped()), queue_(queue) {
  for (int index = 0; index < std::ssize(model.sources); ++index) {
    const Source& source = model.sources[index];
    if (source.kind == Source::Kind::plane_wave && source.amplitude != 0) {
      boundaries_.emplace_back(stepped_, waves_.emplace_back(stepped_, source, storage.gradings(), queue),
                               queue);
    } else if (source.is_sheet() && source.is_excited()) {
      const SheetGrid sheet(stepped_, index);
      const auto profile = [&](double frequency) {
        return source.kind == Source::Kind::mode ? modes.at(index).launched(frequency)
                                                 : beam_profile(sheet, source, frequency);
      };
      sheets_.try_emplace(index, sheet, source, model.band_of_sheet(source), profile, queue);
    }
  }
}

double Sources::table_bytes(const FieldModel& model) {
  double bytes = 0;
  for (const Source& source : model.sources) {
    bytes += source.kind == Source::Kind::plane_wave
                 ? TabulatedWave::bytes(model, source) + BoundaryTerms::bytes(model, source)
                 : 0;
    bytes += source.is_sheet() ? SheetSource::bytes(model, source) : 0;
  }
  return bytes;
}

double Sources::max_tagged_cells(const FieldModel& model) {
  constexpr double around_a_point = 27;
  double tagged_cells = 0;
  for (const Source& source : model.sources) {
    tagged_cells += source.kind == Source::Kind::port ? source.port.edge_count() : around_a_point;
  }
  return tagged_cells;
}

/// The first time step with the wave, and the first without it. The tiled kernel takes time steps in pairs.
std::array<double, 2> Sources::active_steps(const TabulatedWave& wave) const {
  const double two_steps = 2 * model_.grid.time_step;
  const double lag = pass_.frequency > 0 ? 0.25 / pass_.frequency : 0;
  return {2 * std::floor(wave.start() / two_steps) - 2, 2 * std::floor((wave.end() + lag) / two_steps) + 4};
}

bool Sources::is_active(const TabulatedWave& wave, std::int64_t step) const {
  const auto [first, end] = active_steps(wave);
  return pass_.port < 0 && static_cast<double>(step) >= first && static_cast<double>(step) < end;
}

std::array<double, 2> Sources::active_steps(int sheet) const {
  const Source& source = model_.sources[sheet];
  const double two_steps = 2 * model_.grid.time_step;
  const double lead = model_.lead_time(source);
  return {2 * std::floor((source.pulse.middle - source.pulse.half_length() - lead) / two_steps),
          2 * std::ceil((source.end() + lead) / two_steps)};
}

bool Sources::is_active(int sheet, std::int64_t step) const {
  const auto [first, end] = active_steps(sheet);
  return pass_.amplitude_of(model_, sheet) != 0 && static_cast<double>(step) >= first &&
         static_cast<double>(step) < end;
}

Incident Sources::incident_at(std::int64_t step) const {
  Incident incident;
  for (const TabulatedWave& wave : waves_) {
    if (is_active(wave, step)) {
      incident.waves.at(incident.count++) = wave.at(step, pass_.frequency);
    }
  }
  return incident;
}

Injection Sources::inject(std::int64_t step, int steps) {
  Injection injection;
  for (std::size_t i = 0; i < waves_.size(); ++i) {
    if (is_active(waves_[i], step)) {
      injection.add(boundaries_[i].compute(waves_[i].at(step, pass_.frequency), steps));
    }
  }
  for (auto& [index, sheet] : sheets_) {
    if (is_active(index, step)) {
      injection.add(sheet.compute(step, steps, pass_.amplitude_of(model_, index)));
    }
  }
  return injection;
}

std::int64_t Sources::next_change(std::int64_t step) const {
  auto next = static_cast<double>(model_.steps);
  const auto include = [&](const auto& wave, int capacity) {
    for (const double change : active_steps(wave)) {
      next = change > static_cast<double>(step) ? std::min(next, change) : next;
    }
    if (is_active(wave, step)) {
      next = std::min(next, static_cast<double>(step - step % 2 + capacity));
    }
  };
  for (std::size_t i = 0; i < waves_.size(); ++i) {
    include(waves_[i], boundaries_[i].capacity());
  }
  for (const auto& [index, sheet] : sheets_) {
    include(index, sheet.capacity());
  }
  return static_cast<std::int64_t>(next);
}

void Sources::place(const Pass& pass, TaggedCellList& cells) {
  pass_ = pass;
  currents_.clear();
  for (int i = 0; i < std::ssize(model_.sources); ++i) {
    const Source& source = model_.sources[i];
    if (source.kind == Source::Kind::port) {
      place_port(i, cells);
    } else if (source.is_dipole()) {
      place_dipole(i, source.position + pass.trace * model_.scan.source_step, cells);
    }
  }
}

/// Spreads a dipole over the neighbouring edges with a probe's weights, which keeps the pair reciprocal.
/// gprMax uses the nearest node. A dipole and its mirror images each give the stepped grid their share.
void Sources::place_dipole(int index, Vec3d position, TaggedCellList& cells) {
  const Grid& grid = stepped_.grid;
  const Folding& folding = model_.folding;
  const Source& source = model_.sources[index];
  const bool magnetic = source.kind == Source::Kind::magnetic_dipole;
  for (int axis = 0; axis < 3; ++axis) {
    const int component = (magnetic ? 3 : 0) + axis;
    const double moment = (magnetic ? 1 : vacuum_impedance) * source.amplitude * source.polarization[axis];
    const Vec3d place = model_.lines.to_cells(position);
    if (moment == 0) {
      continue;
    }
    const Folding::Image image =
        folding.image(component, model_.like_gprmax() ? nearest_node(place).as<float>() + stagger(component)
                                                      : place.as<float>());
    for_each_corner(grid, stepped_.lines.spacing(), component, image.place, [&](const Corner& corner) {
      Vec3d spans = stepped_.lines.spans(component, corner.node);
      for (int across = 0; across < 3; ++across) {
        spans[across] *=
            folding.is_in_magnetic_wall(across, half_cells(component, corner.node)[across]) ? 0.5 : 1;
      }
      const double strength =
          image.factor * moment * grid.cell / (spans.x * spans.y * spans.z * folding.copies());
      currents_.push_back({cells.slot(component, corner.node), index, -corner.weight * strength});
      cells.at(corner.node).driven = true;
    });
  }
}

/// Places a port as its Norton equivalent: a conductance, and the source's short-circuit current.
void Sources::place_port(int index, TaggedCellList& cells) {
  const Grid& grid = model_.grid;
  const Source& source = model_.sources[index];
  const Port& port = source.port;
  const double volts = port.sign * pass_.amplitude_of(model_, index);
  const Vec3d sides = model_.sides_of(port);
  const double area = sides[next_axis(port.axis)] * sides[last_axis(port.axis)];
  for (const Vec3i node : stepped_.stepped_edges(stepped_.sources[index].port)) {
    TaggedCellList::TaggedCell& tag = cells.at(node);
    tag.driven = true;
    if (port.resistance > 0) {
      tag.lumped.conductivity[port.axis] += sides[port.axis] / (port.resistance * area);
      if (port.has_line) {
        tag.lumped.permittivity[port.axis] =
            Port::half_line_cell * grid.time_step * tag.lumped.conductivity[port.axis] / vacuum_permittivity;
      }
      currents_.push_back({cells.slot(port.axis, node), index,
                           -vacuum_impedance * volts * grid.cell / (port.resistance * area)});
    } else {
      tag.lumped.forced[port.axis] = true;
      currents_.push_back({cells.slot(port.axis, node), index, -volts / sides[port.axis], true});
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
  drives_.assign(queue_, drives);
  signals_.resize(queue_, model_.sources.size() * max_steps);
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
    signals[i] = !(source.is_dipole() || source.kind == Source::Kind::port) ||
                         (pass_.port >= 0 && pass_.port != i % sources)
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
