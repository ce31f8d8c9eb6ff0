#include "compute/fdtd/scene/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace warpglass::fdtd {
namespace {

/// A Hann window of whole periods rejects a sine's negative frequency, and any static field, exactly.
constexpr double periods_in_window = 4;

}  // namespace

double Source::signal(double time) const {
  if (uses_pulse()) {
    return pulse.at(time);
  }
  return time >= start && time <= stop ? waveform.at(time - start) : 0;
}

std::vector<std::complex<double>> TailFilter::weights(double frequency, double time_step) const {
  const double angle = 2 * pi * frequency * time_step * static_cast<double>(lag);
  std::vector<std::complex<double>> sums(coefficients.size());
  std::complex<double> sum;
  for (std::size_t j = coefficients.size(); j-- > 0;) {
    sums[j] = sum += coefficients[j] * std::polar(1.0, angle * static_cast<double>(j));
  }
  for (std::complex<double>& weight : sums) {
    weight /= sum;
  }
  return sums;
}

Material LumpedElement::susceptibility(Vec3d sides) const {
  // An admittance Y acts as the conductivity Y · length / area.
  const double per_siemens = square(sides[gap.axis]) / (sides.x * sides.y * sides.z);
  const double per_farad = per_siemens / vacuum_permittivity;
  const double resistance = gap.resistance;
  Material material{.permittivity = {}};
  if (in_series && inductance > 0) {
    material.lorentz = {{per_farad / inductance, capacitance > 0 ? 1 / (inductance * capacitance) : 0,
                         resistance / inductance}};
  } else if (in_series && resistance > 0 && capacitance > 0) {
    material.debye = {{per_farad * capacitance, resistance * capacitance}};
  } else {
    material.permittivity.diagonal[gap.axis] = per_farad * capacitance;
    material.conductivity.diagonal[gap.axis] = resistance > 0 ? per_siemens / resistance : 0;
    material.lorentz.assign(inductance > 0 ? 1 : 0, {per_farad / inductance, 0, 0});
  }
  return material;
}

void FieldModel::align_pulses() {
  double middle = 0;
  for (const Source& source : sources) {
    middle = std::max(middle, source.is_excited() ? source.pulse.half_length() + lead_time(source) : 0);
  }
  for (Source& source : sources) {
    source.pulse.middle = middle;
  }
}

std::vector<Vec3i> FieldModel::stepped_edges(const Port& gap) const {
  std::vector<Vec3i> nodes;
  const Vec3i edges = gap.edges();
  for (int i = 0; i < edges.x * edges.y * edges.z; ++i) {
    const Vec3i node = gap.nodes.low + Vec3i{i / edges.z / edges.y, i / edges.z % edges.y, i % edges.z};
    if (folding.holds(half_cells(gap.axis, node))) {
      nodes.push_back({node.x % grid.cells.x, node.y % grid.cells.y, node.z % grid.cells.z});
    }
  }
  return nodes;
}

int FieldModel::port_number(int source) const {
  return static_cast<int>(
      std::count_if(sources.begin(), sources.begin() + source + 1, std::mem_fn(&Source::is_port)));
}

std::array<double, 2> FieldModel::band_of_sheet(const Source& sheet) const {
  std::array own{std::max(sheet.lowest_frequency, band[0]), sheet.highest_frequency};
  for (const Monitor& monitor : monitors) {
    for (const double frequency : monitor.frequencies) {
      own = {std::min(own[0], frequency), std::max(own[1], frequency)};
    }
  }
  return own;
}

std::vector<const Port*> FieldModel::gaps() const {
  std::vector<const Port*> all;
  for (const Source& source : sources) {
    if (source.kind == Source::Kind::port) {
      all.push_back(&source.port);
    }
  }
  for (const LumpedElement& element : elements) {
    all.push_back(&element.gap);
  }
  return all;
}

double delay_across(const Source& sheet) {
  const Bounds<double> box = sheet.port.drawn;
  const double farthest = std::abs(dot(sheet.direction, box.center() - sheet.position)) +
                          0.5 * dot(absolute(sheet.direction), box.size());
  return sheet.kind == Source::Kind::beam ? farthest * sheet.index / light_speed : 0;
}

double FieldModel::lead_time(const Source& source) const {
  if (source.is_sheet()) {
    return source.filter_reach() + delay_across(source);
  }
  const Bounds<double> whole = lines.to_metres(Bounds<double>{{}, grid.cells.as<double>()});
  const Vec3d center = region().center();
  const Vec3d reach = component_max(center - whole.low, whole.high - center);
  return (dot(absolute(source.direction), reach) + std::abs(dot(source.direction, center))) / wave_speed();
}

double FieldModel::transit_time() const {
  Bounds<double> all;
  for (const Object& object : objects) {
    all = object.is_extension ? all : all.with(object.extent);
  }
  for (const LumpedElement& element : elements) {
    all = all.with(element.gap.drawn);
  }
  for (const Source& source : sources) {
    all = source.is_port() || source.is_sheet() ? all.with(source.port.drawn) : all.with(source.position);
  }
  for (const Monitor& monitor : monitors) {
    if (monitor.kind == Monitor::Kind::network) {
      continue;
    }
    const bool is_boxed = monitor.box.high != Vec3i{};
    all = is_boxed
              ? all.with(lines.to_metres(monitor.box.low.as<double>()))
                    .with(lines.to_metres(monitor.box.high.as<double>()))
              : all.with(monitor.from).with(monitor.kind == Monitor::Kind::line ? monitor.to : monitor.from);
  }
  double index = 1;
  for (const Material& material : materials) {
    index = std::max(index, std::sqrt(max_component(material.permittivity.diagonal) *
                                      max_component(material.permeability)));
  }
  const Vec3d sides = component_min(all.high, region().high) - component_max(all.low, region().low);
  return length(component_max(sides, Vec3d{})) * index / light_speed;
}

double FieldModel::lowest_index() const {
  const auto index_of = [this](int number) {
    const Material& material = materials[number];
    return is_metal(number) || material.is_coupled()
               ? 1
               : std::sqrt(max_component(-material.permittivity.diagonal) *
                           max_component(-material.permeability));
  };
  const Bounds<double> whole{lines.to_metres(Vec3d{}), lines.to_metres(grid.cells.as<double>())};
  double lowest = index_of(background_material);
  for (const Object& object : objects) {
    const bool fills_grid = object.kind == Object::Kind::box &&
                            max_component(object.drawn.low - whole.low) < 0 &&
                            max_component(whole.high - object.drawn.high) < 0;
    lowest =
        object.voxels ? 1 : (fills_grid ? index_of(object.material) : min(lowest, index_of(object.material)));
  }
  const bool has_plane_wave = std::ranges::count(sources, Source::Kind::plane_wave, &Source::kind) > 0;
  return is_graded && courant_factor <= 1 && !has_plane_wave && gaps().empty() ? lowest : 1;
}

bool FieldModel::varies_along(int axis) const {
  return grid.cells[axis] > 1 || std::ranges::any_of(sources, [&](const Source& wave) {
           return wave.kind == Source::Kind::plane_wave && wave.direction[axis] != 0;
         });
}

bool FieldModel::is_slanted(const Source& wave) const {
  return wave.kind == Source::Kind::plane_wave && wave.amplitude != 0 &&
         dot(absolute(wave.direction), grid.periodic.as<double>()) > 0;
}

double FieldModel::quiet_time() const {
  double time = ringing_time;
  for (const Source& source : sources) {
    time = std::max(time, source.is_excited() ? source.end() + lead_time(source) : 0);
  }
  return time;
}

std::array<double, 2> band_of_sources(const std::vector<Source>& sources) {
  std::array band{sources.empty() ? 0 : sources.front().lowest_frequency, 0.0};
  for (const Source& source : sources) {
    band = {std::min(band[0], source.lowest_frequency), std::max(band[1], source.highest_frequency)};
  }
  return band;
}

int FieldModel::steps_between_samples() const {
  double highest = 0;
  for (const Source& source : sources) {
    const double own = source.uses_pulse() ? source.pulse.highest_frequency() : 8 * source.highest_frequency;
    highest = std::max(highest, source.pulse.steady ? 2 * own : own);
  }
  for (const Monitor& monitor : monitors) {
    for (const double frequency : monitor.frequencies) {
      highest = std::max(highest, frequency);
    }
  }
  // The count is even, since the GPU takes two time steps at a time.
  const int steps =
      static_cast<int>(clamped(0.5 / (highest * grid.time_step), 1.0, is_graded ? 4096.0 : 64.0));
  return std::max(1, steps / 2 * 2);
}

const Source* FieldModel::reference() const {
  auto found = std::ranges::find_if(sources, [](const Source& source) { return source.amplitude != 0; });
  found = found != sources.end() ? found : std::ranges::find_if(sources, &Source::is_in_network);
  return found == sources.end() ? nullptr : &*found;
}

double FieldModel::window_start() const {
  return static_cast<double>(steps) * grid.time_step -
         periods_in_window / reference()->pulse.center_frequency;
}

double FieldModel::window(double time) const {
  if (reference() == nullptr || !reference()->pulse.steady) {
    return 1;
  }
  const double share = (time - window_start()) * reference()->pulse.center_frequency / periods_in_window;
  return share > 0 ? square(std::sin(pi * share)) : 0;
}

std::complex<double> FieldModel::spectrum(const Source& source, double frequency) const {
  if (source.pulse.steady) {
    return std::polar(0.25 * periods_in_window / frequency,
                      -pi / 2 - 2 * pi * frequency * source.pulse.middle);
  }
  if (source.uses_pulse()) {
    return source.pulse.spectrum(frequency);
  }
  constexpr int samples = 2000;
  const double interval = (source.end() - source.start) / samples;
  std::complex<double> sum;
  for (int i = 0; i < samples; ++i) {
    const double time = source.start + (i + 0.5) * interval;
    sum += source.signal(time) * std::polar(interval, -2 * pi * frequency * time);
  }
  return sum;
}

Vec3d FieldModel::sides_of(const Port& port) const {
  Vec3d sides;
  for (int axis = 0; axis < 3; ++axis) {
    for (int i = 0; i < port.edges()[axis]; ++i) {
      sides[axis] += lines[axis].span(2 * (port.nodes.low[axis] + i) + (axis == port.axis ? 1 : 0));
    }
  }
  return sides;
}

bool FieldModel::reaches_pml(const Object& object, int axis, bool high) const {
  constexpr double rounding = 1e-6;
  return high ? grid.high_layers()[axis] > 0 && object.bounds.high[axis] > interior().high[axis] + rounding
              : grid.layers[axis] > 0 && object.bounds.low[axis] < interior().low[axis] - rounding;
}

std::string describe_grid(Vec3d cells) {
  return fmt::format("a grid of {:.0f}×{:.0f}×{:.0f} cells", cells.x, cells.y, cells.z);
}

}  // namespace warpglass::fdtd
