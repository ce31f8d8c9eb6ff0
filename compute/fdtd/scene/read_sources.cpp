#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/fdtd/scene/read_parts.hpp"
#include "compute/io/data/csv.hpp"
#include "compute/io/file_cache.hpp"

namespace warpglass::fdtd {
namespace {

bool is_time(const Column& column) {
  return lower_case(column.name).starts_with("time");
}

SampledSignal read_samples(const Entry& entry) {
  Table table = read_csv_numbers(entry.file("file"), 1);
  const bool has_times = has_time_column(table);
  if (!has_times && std::any_of(table.columns.begin() + 1, table.columns.end(), is_time)) {
    entry.fail("file", "its column of times must be the first");
  }
  const std::span own = std::span(table.columns).subspan(has_times ? 1 : 0);
  const auto column = own.size() == 1 && entry.text("column").empty()
                          ? own.begin()
                          : std::ranges::find(own, entry.text("column"), &Column::name);
  if (column == own.end() || (entry.text("column").empty() && own.size() > 1)) {
    entry.fail("column", "name one of the headings in the file");
  }
  if (has_times && !table.columns.front().units.empty() && table.columns.front().units != "s") {
    entry.fail("file", "its times must be in seconds");
  }
  if (!has_times && entry.number("interval") == 0) {
    entry.fail("interval", "the file has no column headed time, so give this");
  }
  std::vector<double> times = table.columns.front().values;
  for (std::size_t i = 0; i < times.size(); ++i) {
    times[i] = has_times ? times[i] : static_cast<double>(i) * entry.number("interval");
    if (!std::isfinite(times[i] + column->values[i]) || (i > 0 && times[i] <= times[i - 1])) {
      entry.fail("file", fmt::format("sample {} is missing, or its time does not rise", i + 1));
    }
  }
  if (times.size() < 2) {
    entry.fail("file", "it needs two samples or more");
  }
  return {std::move(times), std::move(column->values)};
}

void read_waveform(const Entry& entry, Source& source) {
  source.waveform = {entry.choice<Shape>("waveform"), entry.number("frequency")};
  if (source.waveform.shape == Shape::file) {
    static FileCache<SampledSignal> cache;
    if (entry.file("file").empty()) {
      entry.fail("file", "choose a file");
    }
    source.waveform.samples =
        cache.get(entry.file("file"), exact_text(entry.number("interval")) + " " + entry.text("column"),
                  [&] { return read_samples(entry); });
    source.waveform.frequency = source.waveform.samples->peak_frequency;
  }
  if (source.waveform.shape == Shape::pulse) {
    const Numbers& band = entry.numbers("band");
    if (band[1] - band[0] <= 1e-6 * band[1] || band[1] < 1e-3) {
      entry.fail("band", "expected a low frequency and then a higher one");
    }
    source.lowest_frequency = band[0];
    source.highest_frequency = band[1];
    source.pulse = Pulse::covering(band[0], band[1]);
  } else if (source.waveform.shape == Shape::steady) {
    source.lowest_frequency = source.highest_frequency = source.waveform.frequency;
    source.pulse = Pulse::steady_at(source.waveform.frequency);
  } else {
    source.lowest_frequency = 0.1 * source.waveform.frequency;
    source.highest_frequency = source.waveform.band_edge();
    source.pulse.center_frequency = source.waveform.frequency;
    source.start = entry.number("start");
    source.stop = entry.number("stop") > 0 ? entry.number("stop") : std::numeric_limits<double>::infinity();
    if (source.stop <= source.start) {
      entry.fail("stop", "this must come after the start");
    }
  }
}

void read_plane_wave(const Entry& entry, Source& source) {
  // Directions typed to three digits are perpendicular only to within this.
  constexpr double tolerance = 0.01;
  source.direction = entry.direction("direction");
  const double overlap = dot(source.direction, source.polarization);
  if (std::abs(overlap) > tolerance) {
    entry.fail("polarization", "a wave's polarization must be perpendicular to its direction");
  }
  source.polarization = normalized(source.polarization - overlap * source.direction);
}

void read_sheet(const Entry& entry, Source& source) {
  Port& port = source.port = {.drawn = {entry.vector("min"), entry.vector("max")}};
  const Vec3d size = port.drawn.size();
  if (max_component(-size) > 0) {
    entry.fail("max", "each coordinate must be at least that of min");
  }
  source.direction = entry.direction("direction");
  const Vec3d heading =
      absolute(source.direction) * Vector3<bool>{size.x == 0, size.y == 0, size.z == 0}.as<double>();
  port.axis = heading.z >= max(heading.x, heading.y) ? 2 : (heading.y >= heading.x ? 1 : 0);
  port.sign = source.direction[port.axis] > 0 ? 1 : -1;
  if (min(size.x, min(size.y, size.z)) > 0) {
    entry.fail("max", "this is a flat box: min and max must agree along one axis");
  }
  if (heading[port.axis] < (source.kind == Source::Kind::mode ? 1 - 1e-9 : 0.2)) {
    entry.fail("direction", source.kind == Source::Kind::mode
                                ? "a mode travels along the axis that its box is flat along"
                                : "a beam must cross its box at under 78° to the normal");
  }
  if (source.kind == Source::Kind::mode) {
    source.mode = entry.integer("mode");
    source.extends_guide = entry.flag("extend");
  } else {
    source.waist = entry.number("waist");
  }
}

Port read_port(const Entry& entry) {
  Port port{.drawn = Bounds<double>{}.with(entry.vector("from")).with(entry.vector("to")),
            .axis = entry.choice<int>("axis"),
            .resistance = entry.number("resistance")};
  if (entry.text("axis") == "auto") {
    const Vec3d size = port.drawn.size();
    port.axis = size.z >= max(size.x, size.y) ? 2 : (size.y >= size.x ? 1 : 0);
  }
  port.sign = entry.vector("to")[port.axis] > entry.vector("from")[port.axis] ? 1 : -1;
  return port;
}

/// A port on the axis of a rod that the grid resolves must cut the rod's whole cross-section.
void widen_to_rod(const Object& rod, Port& port) {
  const Bounds<double> reach = rod.drawn.grown(1e-6 * rod.radius);
  const Vec3d offset = port.drawn.center() - rod.from;
  const Vec3d along = unit_vector<double>(port.axis);
  if (length(cross(rod.to - rod.from, along)) > 1e-6 * rod.radius ||
      length(cross(offset, along)) > 0.1 * rod.radius || port.drawn.low[port.axis] < reach.low[port.axis] ||
      port.drawn.high[port.axis] > reach.high[port.axis]) {
    return;
  }
  for (const int axis : {next_axis(port.axis), last_axis(port.axis)}) {
    port.nodes.low[axis] =
        min(port.nodes.low[axis], static_cast<int>(std::ceil(rod.bounds.low[axis] - 1e-3)));
    port.nodes.high[axis] =
        max(port.nodes.high[axis], static_cast<int>(std::floor(rod.bounds.high[axis] + 1e-3)));
  }
}

/// The part of a port that is buried in solid metal at either end would be shorted by it, so the port ends
/// there.
void trim_to_gap(const Geometry& geometry, Port& port) {
  const FieldModel& model = geometry.model();
  Tracer tracer(geometry);
  for (int index = 0; index < std::ssize(model.objects); ++index) {
    if (geometry.solid(index) != nullptr && overlap(model.objects[index].extent, port.drawn)) {
      tracer.objects.push_back(index);
    }
  }
  double& low = port.drawn.low[port.axis];
  double& high = port.drawn.high[port.axis];
  const auto line = tracer.trace({port.axis, port.drawn.center(), low, high});
  const auto is_open = [&](const Interval& interval) { return !model.is_metal(interval.material); };
  if (std::ranges::any_of(line, is_open)) {
    low = std::ranges::find_if(line, is_open)->start;
    high = std::find_if(line.rbegin(), line.rend(), is_open)->end;
  }
}

}  // namespace

void place_port(const Entry& entry, const Geometry& geometry, Port& port) {
  const FieldModel& model = geometry.model();
  if (!model.like_gprmax()) {
    trim_to_gap(geometry, port);
  }
  const Bounds<double> places = model.lines.to_cells(port.drawn);
  port.nodes = {nearest_node(places.low), nearest_node(places.high)};
  const Vec3i size = port.nodes.size();
  const char* noun = entry.section().key == "source" ? "port" : "element";
  if (entry.text("axis") == "auto" && (size.x > 0) + (size.y > 0) + (size.z > 0) > 1) {
    entry.fail("axis",
               fmt::format("the {} is a sheet or a block, so say which axis its voltage is along", noun));
  }
  if (port.in_series() == 0 || (places.size()[port.axis] < 0.99 && !model.like_gprmax())) {
    const double length = port.drawn.size()[port.axis];
    entry.fail("to",
               length == 0
                   ? fmt::format("the {} has no length along its axis; it must span a cell or more", noun)
                   : fmt::format("the {} is {} long, and it must span a cell or more. Use a cell of "
                                 "that size or less, or leave grid.cell out",
                                 noun, with_prefix(length, "m")));
  }
  for (const Object& object : model.objects) {
    if (object.kind == Object::Kind::cylinder && model.is_metal(object.material) && !model.like_gprmax()) {
      widen_to_rod(object, port);
    }
  }
}

void place_sheet(const Entry& entry, const FieldModel& model, Source& sheet) {
  Port& port = sheet.port;
  const Bounds<double> region = model.region();
  const Box interior = model.interior();
  const double plane = port.drawn.low[port.axis];
  const Bounds<double> places = model.lines.to_cells(port.drawn);
  port.nodes = {component_max(nearest_node(places.low), interior.low),
                component_min(nearest_node(places.high), interior.high)};
  for (int axis = 0; axis < 3; ++axis) {
    if (model.grid.cells[axis] == 1) {
      port.nodes.low[axis] = 0;
      port.nodes.high[axis] = 1;
    }
    if (port.nodes.size()[axis] < (axis == port.axis ? 0 : 1)) {
      entry.fail("min",
                 fmt::format("the box lies outside the grid, or spans no cell, along {}", "xyz"[axis]));
    }
  }
  if ((port.sign > 0 ? model.grid.layers : model.grid.high_layers())[port.axis] == 0) {
    entry.fail("direction",
               fmt::format("the wall behind this source, across {}, must be absorbing", "xyz"[port.axis]));
  }
  if (port.nodes.low[port.axis] == (port.sign > 0 ? interior.high : interior.low)[port.axis]) {
    entry.fail("direction", "this points out of the grid");
  }
  port.drawn = {component_max(port.drawn.low, region.low), component_min(port.drawn.high, region.high)};
  port.drawn.low[port.axis] = port.drawn.high[port.axis] = plane;
}

LumpedElement read_element(const Entry& entry) {
  return {read_port(entry), entry.number("inductance"), entry.number("capacitance"),
          entry.text("connection") == "series"};
}

bool has_time_column(const Table& waveforms) {
  return waveforms.columns.size() > 1 && is_time(waveforms.columns.front());
}

Source read_source(const Entry& entry) {
  Source source{.kind = entry.choice<Source::Kind>("kind"), .amplitude = entry.number("amplitude")};
  read_waveform(entry, source);
  if (source.kind == Source::Kind::port) {
    source.port = read_port(entry);
    source.port.has_line = entry.flag("line");
    if (source.port.has_line && (source.port.resistance == 0 || source.uses_pulse())) {
      entry.fail("line", "a line needs a resistance, and one of gprMax's waveforms or a file");
    }
    return source;
  }
  if (!source.is_dipole() && !source.uses_pulse()) {
    entry.fail("waveform", source.kind == Source::Kind::plane_wave
                               ? "a plane wave is a pulse, or steady"
                               : "this kind of source is a pulse, or steady");
  }
  if (source.is_sheet()) {
    read_sheet(entry, source);
  }
  if (source.kind == Source::Kind::mode) {
    return source;
  }
  source.position = entry.vector("position");
  source.polarization = entry.direction("polarization");
  if (!source.is_dipole()) {
    read_plane_wave(entry, source);
  }
  return source;
}

}  // namespace warpglass::fdtd
