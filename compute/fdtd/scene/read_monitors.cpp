#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/fdtd/scene/read_parts.hpp"

namespace warpglass::fdtd {
namespace {

using MonitorKind = Monitor::Kind;

bool has_key(const Entry& entry, const char* key) {
  return entry.applies(entry.parameter(key));
}

/// A monitor's box, clipped to the region inside the PML or, for gprMax, to the whole grid.
Box read_region(const Entry& entry, const FieldModel& model) {
  const Box bounds =
      model.like_gprmax() && !has_key(entry, "frequencies") ? Box{{}, model.grid.cells} : model.interior();
  Box box{nearest_node(model.lines.to_cells(entry.vector("min"))),
          nearest_node(model.lines.to_cells(entry.vector("max")))};
  if (max_component(entry.vector("min") - entry.vector("max")) > 0) {
    entry.fail("max", "each coordinate must be at least that of min");
  }
  for (int axis = 0; axis < 3; ++axis) {
    box.low[axis] = max(box.low[axis], bounds.low[axis]);
    box.high[axis] = min(box.high[axis], bounds.high[axis]);
    if (box.low[axis] > box.high[axis]) {
      entry.fail("min", fmt::format("the region lies outside the grid along {}", "xyz"[axis]));
    }
  }
  return box;
}

/// The bounding box of the objects that have a density.
Box around_bodies(const FieldModel& model, Box region) {
  if (model.background_material != vacuum_material) {
    return region;
  }
  Box box{region.high, region.low};
  for (const Object& object : model.objects) {
    for (int axis = 0; axis < 3 && (object.kind == Object::Kind::voxels || object.material > metal_material);
         ++axis) {
      const auto inside = [&](double place) {
        return static_cast<int>(clamped(place, 1.0 * region.low[axis], 1.0 * region.high[axis]));
      };
      box.low[axis] = min(box.low[axis], inside(std::floor(object.bounds.low[axis]) - 1));
      box.high[axis] = max(box.high[axis], inside(std::ceil(object.bounds.high[axis]) + 1));
    }
  }
  return box;
}

/// The indices of the sources that are ports.
std::vector<int> all_ports(const FieldModel& model) {
  std::vector<int> ports;
  for (int i = 0; i < std::ssize(model.sources); ++i) {
    if (model.sources[i].is_port()) {
      ports.push_back(i);
    }
  }
  return ports;
}

int find_port(const Entry& entry, const char* key, double number, const FieldModel& model) {
  const std::vector<int> ports = all_ports(model);
  if (number > static_cast<double>(ports.size())) {
    entry.fail(key, fmt::format("there is no port {}: the scene's sources include {} of that kind", number,
                                ports.size()));
  }
  return ports[static_cast<std::size_t>(number) - 1];
}

/// A list that has no value, one for all ports, or one for each.
std::vector<double> read_for_ports(const Entry& entry, const char* key, std::size_t ports) {
  Numbers values = entry.numbers(key);
  if (values.size() > 1 && values.size() != ports) {
    entry.fail(key, fmt::format("expected one value, or one for each of the {} ports", ports));
  }
  values.resize(ports, values.empty() ? 0 : values.front());
  return values;
}

void read_network(const Entry& entry, const FieldModel& model, Monitor& monitor) {
  constexpr std::size_t max_ports = 64;
  for (const double number : entry.numbers("ports")) {
    const int source = find_port(entry, "ports", number, model);
    if (std::ranges::count(monitor.ports, source) > 0) {
      entry.fail("ports", fmt::format("port {} is listed twice", number));
    }
    monitor.ports.push_back(source);
  }
  monitor.ports = monitor.ports.empty() ? all_ports(model) : monitor.ports;
  if (monitor.ports.empty() || monitor.ports.size() > max_ports) {
    entry.fail("kind", fmt::format("a network needs 1 to {} sources of the kinds port or mode", max_ports));
  }
  monitor.impedances = read_for_ports(entry, "impedance", monitor.ports.size());
  monitor.reference_planes = read_for_ports(entry, "reference_planes", monitor.ports.size());
  const auto is_mode = [&](int source) { return model.sources[source].kind == Source::Kind::mode; };
  const bool moves_modes_alone =
      entry.numbers("reference_planes").size() == 1 && std::ranges::any_of(monitor.ports, is_mode);
  for (std::size_t i = 0; i < monitor.ports.size(); ++i) {
    if (!is_mode(monitor.ports[i]) && monitor.reference_planes[i] != 0 && !moves_modes_alone) {
      entry.fail("reference_planes", fmt::format("port {} is lumped, so it has no line to move along",
                                                 model.port_number(monitor.ports[i])));
    }
  }
}

std::array<double, 2> read_band(const Entry& entry, const FieldModel& model) {
  const Numbers& given = entry.numbers("band");
  const std::array band{given[0] > 0 ? given[0] : model.band[0], given[1] > 0 ? given[1] : model.band[1]};
  if (band[0] >= band[1] && given[0] + given[1] > 0) {
    entry.fail("band", "expected a low frequency and then a higher one");
  }
  return band;
}

std::vector<int> read_outputs(const Entry& entry) {
  const std::vector<std::string> known{"ex", "ey", "ez", "hx", "hy", "hz", "ix", "iy", "iz"};
  std::string text = lower_case(entry.text("outputs"));
  std::replace_if(text.begin(), text.end(), [](char letter) { return letter == ' ' || letter == ','; }, '\n');
  std::vector<int> outputs;
  for (const std::string_view word : lines_of(text)) {
    const auto output = static_cast<int>(std::find(known.begin(), known.end(), word) - known.begin());
    if (!word.empty() && output == std::ssize(known)) {
      entry.fail("outputs",
                 fmt::format("{} is not one of Ex, Ey, Ez, Hx, Hy, Hz, Ix, Iy and Iz", in_quotes(word)));
    }
    if (!word.empty() && std::count(outputs.begin(), outputs.end(), output) == 0) {
      outputs.push_back(output);
    }
  }
  if (outputs.empty()) {
    entry.fail("outputs", "name one or more, as in \"Ez Hx\"");
  }
  return outputs;
}

void flatten_to_plane(const Entry& entry, const FieldModel& model, Box& box) {
  const auto axis = entry.choice<int>("axis");
  const int node =
      nearest_node(model.lines.to_cells(entry.number("offset") * unit_vector<double>(axis)))[axis];
  if (node < model.interior().low[axis] || node > model.interior().high[axis]) {
    entry.fail("offset", "the plane lies outside the grid");
  }
  box.low[axis] = box.high[axis] = node;
}

}  // namespace

std::vector<double> read_frequencies(const Entry& entry) {
  if (!has_key(entry, "frequencies")) {
    return {};
  }
  const Numbers& given = entry.numbers("frequencies");
  const int count = entry.integer("sweep");
  if (count == 0) {
    return given;
  }
  if (given.size() != 2 || given[0] >= given[1] || count < 2) {
    entry.fail("sweep",
               "a sweep has 2 or more points, and needs two frequencies: its lowest, then its highest");
  }
  std::vector<double> frequencies(count);
  for (int i = 0; i < count; ++i) {
    frequencies[i] = std::lerp(given[0], given[1], i / (count - 1.0));
  }
  return frequencies;
}

Monitor read_monitor(const Entry& entry, const FieldModel& model) {
  Monitor monitor{.kind = entry.choice<MonitorKind>("kind"),
                  .name = entry.text("name"),
                  .from = entry.vector(has_key(entry, "position") ? "position" : "from"),
                  .to = entry.vector("to"),
                  .points = entry.integer("points"),
                  .stride = read_diagonal(entry, "stride").as<int>(),
                  .total = !has_key(entry, "field") || entry.text("field") == "total",
                  .polar_steps = static_cast<int>(std::ceil(180 / entry.number("angle_step") - 1e-9))};
  if (monitor.stride.as<double>() != read_diagonal(entry, "stride")) {
    entry.fail("stride", "expected whole numbers of cells");
  }
  monitor.frequencies = read_frequencies(entry);
  if (has_key(entry, "min")) {
    monitor.box = read_region(entry, model);
  }
  if (monitor.kind == MonitorKind::plane) {
    flatten_to_plane(entry, model, monitor.box);
  } else if (monitor.kind == MonitorKind::sar) {
    monitor.box = around_bodies(model, monitor.box);
  } else if (monitor.kind == MonitorKind::port) {
    monitor.source = find_port(entry, "port", entry.number("port"), model);
    if (model.sources[monitor.source].kind == Source::Kind::mode) {
      entry.fail("port", "this is a mode port, which a network monitor measures");
    }
    const auto is_driven = [](const Source& source) { return source.amplitude != 0; };
    monitor.alone =
        is_driven(model.sources[monitor.source]) && std::ranges::count_if(model.sources, is_driven) > 1;
  } else if (monitor.kind == MonitorKind::network) {
    read_network(entry, model, monitor);
  } else if (monitor.kind == MonitorKind::resonance) {
    monitor.band = read_band(entry, model);
  } else if (monitor.kind == MonitorKind::receiver) {
    monitor.outputs = read_outputs(entry);
  } else if (monitor.kind == MonitorKind::snapshot) {
    const double step = std::round(entry.number("time") / model.grid.time_step);
    if (step > (model.steps > 0 ? static_cast<double>(model.steps) : max_time_steps)) {
      entry.fail("time", "this is after the run's end");
    }
    monitor.step = static_cast<std::int64_t>(step);
  }
  return monitor;
}

}  // namespace warpglass::fdtd
