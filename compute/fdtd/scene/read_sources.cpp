#include "compute/fdtd/scene/read_parts.hpp"

namespace warpglass::fdtd {
namespace {

void read_waveform(const Entry& entry, const Grid& grid, Source& source) {
  source.waveform = {entry.choice<Shape>("waveform"), entry.number("frequency"), grid.time_step};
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

Port read_port(const Entry& entry, const Grid& grid) {
  const Vec3i from = nearest_node(grid.to_cells(entry.vector("from")));
  const Vec3i to = nearest_node(grid.to_cells(entry.vector("to")));
  Port port{.axis = entry.choice<int>("axis"), .resistance = entry.number("resistance")};
  int spanned = 0;
  for (int axis = 0; axis < 3; ++axis) {
    port.nodes.low[axis] = min(from[axis], to[axis]);
    port.nodes.high[axis] = max(from[axis], to[axis]);
    spanned += from[axis] != to[axis] ? 1 : 0;
    port.axis = entry.text("axis") == "auto" && from[axis] != to[axis] ? axis : port.axis;
  }
  if (entry.text("axis") == "auto" && spanned > 1) {
    entry.fail("axis", "the port is a sheet or a block, so say which axis its voltage is along");
  }
  if (spanned == 0 || port.in_series() == 0) {
    entry.fail("to", "the port's ends fall on the same node along its axis; it must span a cell or more");
  }
  port.sign = to[port.axis] > from[port.axis] ? 1 : -1;
  return port;
}

}  // namespace

Source read_source(const Entry& entry, const Grid& grid) {
  Source source{.kind = entry.choice<Source::Kind>("kind"), .amplitude = entry.number("amplitude")};
  read_waveform(entry, grid, source);
  if (source.kind == Source::Kind::port) {
    source.port = read_port(entry, grid);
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
