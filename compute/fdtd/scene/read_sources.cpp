#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/fdtd/scene/read_parts.hpp"

namespace warpglass::fdtd {
namespace {

void read_waveform(const Entry& entry, Source& source) {
  source.waveform = {entry.choice<Shape>("waveform"), entry.number("frequency")};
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
    entry.fail("polarization", "a plane wave's polarization must be perpendicular to its direction");
  }
  source.polarization = normalized(source.polarization - overlap * source.direction);
  if (!source.uses_pulse()) {
    entry.fail("waveform", "a plane wave is a pulse, or steady");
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
  if (entry.text("axis") == "auto" && (size.x > 0) + (size.y > 0) + (size.z > 0) > 1) {
    entry.fail("axis", "the port is a sheet or a block, so say which axis its voltage is along");
  }
  if (port.in_series() == 0 || (places.size()[port.axis] < 0.99 && !model.like_gprmax())) {
    const double length = port.drawn.size()[port.axis];
    entry.fail("to", length == 0
                         ? "the port has no length along its axis; it must span a cell or more"
                         : fmt::format("the port is {} long, and it must span a cell or more. Use a cell of "
                                       "that size or less, or leave grid.cell out",
                                       with_prefix(length, "m")));
  }
  for (const Object& object : model.objects) {
    if (object.kind == Object::Kind::cylinder && model.is_metal(object.material) && !model.like_gprmax()) {
      widen_to_rod(object, port);
    }
  }
}

Source read_source(const Entry& entry) {
  Source source{.kind = entry.choice<Source::Kind>("kind"), .amplitude = entry.number("amplitude")};
  read_waveform(entry, source);
  if (source.kind == Source::Kind::port) {
    source.port = read_port(entry);
    return source;
  }
  source.position = entry.vector("position");
  source.polarization = entry.direction("polarization");
  if (source.kind == Source::Kind::plane_wave) {
    read_plane_wave(entry, source);
  }
  return source;
}

}  // namespace warpglass::fdtd
