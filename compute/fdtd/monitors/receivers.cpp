#include "compute/fdtd/monitors/receivers.hpp"
#include "compute/fdtd/results/plots.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpglass::fdtd {
namespace {

constexpr std::array output_names{"Ex", "Ey", "Ez", "Hx", "Hy", "Hz", "Ix", "Iy", "Iz"};
constexpr std::array output_units{"V/m", "A/m", "A"};

std::vector<double> as_list(Vec3d vector) {
  return {vector.x, vector.y, vector.z};
}

std::vector<std::int64_t> as_list(Vec3i vector) {
  return {vector.x, vector.y, vector.z};
}

std::vector<double> position_of_node(const FieldModel& model, Vec3i node) {
  const Vec3d origin = model.lines.to_metres(Vec3d{});
  const bool starts_at_zero = model.lines.is_uniform() && length(origin) < 1e-9 * model.grid.cell;
  return as_list(starts_at_zero ? model.lines.sides({}) * node.as<double>()
                                : model.lines.to_metres(node.as<double>()));
}

}  // namespace

Receivers::Receivers(const FieldModel& model, const Traces& traces) : model_(model), traces_(traces) {
  for (const Monitor& monitor : model.monitors) {
    if (monitor.kind == Monitor::Kind::receiver) {
      (monitor.of_line ? lines_ : receivers_).push_back(&monitor);
    }
  }
}

std::vector<float> Receivers::output(const Monitor& receiver, int index,
                                     std::vector<std::size_t>& shape) const {
  const std::vector<double> samples = traces_.channel(receiver, index);
  const auto traces = static_cast<std::size_t>(model_.scan.traces);
  const std::size_t steps = traces == 1 ? samples.size() : static_cast<std::size_t>(model_.steps);
  const std::size_t iterations = steps + (model_.e_first() ? 0 : 1);
  shape = traces == 1 ? std::vector{iterations} : std::vector{iterations, traces};

  // The first row is from before the first step, unless H is recorded after E.
  const std::size_t first = model_.e_first() && receiver.outputs[index] >= 3 ? 0 : 1;
  std::vector<float> values((iterations + 1) * traces);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    values[(i % steps + first) * traces + i / steps] = static_cast<float>(samples[i]);
  }
  values.resize(iterations * traces);
  return values;
}

std::vector<float> Receivers::radargram() const {
  std::vector<float> strongest;
  float highest = -1;
  const Monitor& receiver = *receivers_.front();
  for (int i = 0; i < std::ssize(receiver.outputs); ++i) {
    if (receiver.outputs[i] >= 3 && highest >= 0) {
      continue;
    }
    std::vector<std::size_t> shape;
    std::vector<float> values = output(receiver, i, shape);
    float peak = 0;
    for (const float value : values) {
      peak = std::max(peak, std::abs(value));
    }
    if (!(peak <= highest)) {
      highest = peak;
      strongest = std::move(values);
    }
  }

  return strongest;
}

std::vector<std::string> Receivers::plot_titles() const {
  std::vector<std::string> titles;
  for (const Monitor* receiver : receivers_) {
    std::ranges::move(receiver_titles(receiver->name), std::back_inserter(titles));
  }
  return titles;
}

/// Plots the trace that is running.
Plot Receivers::plot(std::size_t index) {
  const Monitor& receiver = *receivers_.at(index / 2);
  const bool electric = index % 2 == 0;
  Plot plot = time_plot({}, receiver_label(electric));
  for (int i = 0; i < std::ssize(receiver.outputs); ++i) {
    if ((receiver.outputs[i] < 3) == electric) {
      std::vector<double> samples = traces_.channel(receiver, i);
      samples.erase(samples.begin(), samples.begin() + std::max<std::int64_t>(std::ssize(samples) - 1, 0) /
                                                           model_.steps * model_.steps);
      plot.x.resize(samples.size());
      plot.series.push_back({output_names.at(receiver.outputs[i]), std::move(samples)});
    }
  }
  for (std::size_t i = 0; i < plot.x.size(); ++i) {
    plot.x[i] = 1e9 * static_cast<double>(i + 1) * model_.grid.time_step;
  }
  return plot;
}

void Receivers::add_attributes(Results& results) const {
  const Grid& grid = model_.grid;
  std::int64_t sources = 0;
  // gprMax numbers its sources kind by kind.
  for (const auto& [kind, type] : {std::pair{Source::Kind::port, "VoltageSource"},
                                   {Source::Kind::dipole, "HertzianDipole"},
                                   {Source::Kind::magnetic_dipole, "MagneticDipole"}}) {
    for (const Source& source : model_.sources) {
      if (source.kind == kind && !source.port.has_line) {
        const std::string group = fmt::format("/srcs/src{}", ++sources);
        const Vec3i node = kind == Source::Kind::port ? source.port.nodes.low
                                                      : nearest_node(model_.lines.to_cells(source.position));
        results.attributes.push_back({group, "Type", type});
        results.attributes.push_back({group, "Position", position_of_node(model_, node)});
      }
    }
  }
  const auto in_cells = [&](Vec3d step) {
    return as_list(nearest_node(model_.lines.to_cells(step) - model_.lines.to_cells(Vec3d{})));
  };
  results.attributes.insert(results.attributes.end(),
                            {{"/", "gprMax", "Warpglass"},
                             {"/", "Title", model_.title},
                             {"/", "nx_ny_nz", as_list(grid.cells)},
                             {"/", "dx_dy_dz", as_list(model_.lines.sides({}))},
                             {"/", "dt", grid.time_step},
                             {"/", "nsrc", sources + std::ssize(lines_)},
                             {"/", "nrx", std::int64_t{std::ssize(receivers_)}},
                             {"/", "srcsteps", in_cells(model_.scan.source_step)},
                             {"/", "rxsteps", in_cells(model_.scan.receiver_step)}});
}

/// The incident current is half a time step earlier than the voltage, and half a cell further along the line.
void Receivers::add_line(std::size_t number, Results& results) const {
  const Monitor& receiver = *lines_[number - 1];
  const Source& source = model_.sources[receiver.source];
  const Port& port = source.port;
  const double time_step = model_.grid.time_step;
  const std::string group = fmt::format("/tls/tl{}", number);
  std::vector<std::size_t> shape;
  std::vector<float> voltages = output(receiver, 0, shape);
  std::ranges::transform(voltages, voltages.begin(), [&](float field) {
    return static_cast<float>(-field * model_.sides_of(port)[port.axis]);
  });
  results.datasets.push_back({group + "/Vtotal", "V", shape, std::move(voltages)});
  results.datasets.push_back({group + "/Itotal", "A", shape, output(receiver, 1, shape)});
  const auto incident = [&](double lag, double factor) {
    std::vector<float> values(shape.front());
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<float>(0.5 * factor * source.amplitude *
                                     source.signal((static_cast<double>(i) - lag) * time_step));
    }
    return values;
  };
  results.datasets.push_back({group + "/Vinc", "V", {shape.front()}, incident(0, 1)});
  results.datasets.push_back(
      {group + "/Iinc", "A", {shape.front()}, incident(0.5 + Port::half_line_cell, 1 / port.resistance)});
  results.attributes.insert(results.attributes.end(),
                            {{group, "Position", position_of_node(model_, port.nodes.low)},
                             {group, "Resistance", port.resistance},
                             {group, "dl", 2 * Port::half_line_cell * light_speed * time_step}});
}

void Receivers::add_results(Results& results) {
  std::vector<std::size_t> shape{static_cast<std::size_t>(model_.steps) + (model_.e_first() ? 0 : 1)};
  for (std::size_t number = 1; number <= receivers_.size(); ++number) {
    const Monitor& receiver = *receivers_[number - 1];
    const std::string group = fmt::format("/rxs/rx{}", number);
    Table table{receiver.name, {{"time_s", "s"}}};
    for (int i = 0; i < std::ssize(receiver.outputs); ++i) {
      const char* name = output_names.at(receiver.outputs[i]);
      const char* units = output_units.at(receiver.outputs[i] / 3);
      std::vector<float> values = output(receiver, i, shape);
      table.columns.push_back({name, units, {values.begin(), values.end()}});
      results.datasets.push_back({group + "/" + name, units, shape, std::move(values)});
    }
    Column traces{"trace", "1"};
    for (std::size_t row = 0; row < table.columns.back().values.size(); ++row) {
      const std::size_t iteration = row / model_.scan.traces;
      table.columns.front().values.push_back(static_cast<double>(iteration) * model_.grid.time_step);
      traces.values.push_back(static_cast<double>(row % model_.scan.traces + 1));
    }
    if (model_.scan.traces > 1) {
      table.columns.insert(table.columns.begin() + 1, std::move(traces));
    }
    results.tables.push_back(std::move(table));
    results.attributes.push_back({group, "Name", receiver.name});
    results.attributes.push_back(
        {group, "Position", position_of_node(model_, nearest_node(model_.lines.to_cells(receiver.from)))});
  }
  for (std::size_t number = 1; number <= lines_.size(); ++number) {
    add_line(number, results);
  }
  if (!receivers_.empty() || model_.like_gprmax()) {
    results.attributes.push_back({"/", "Iterations", static_cast<std::int64_t>(shape.front())});
    add_attributes(results);
  }
}

}  // namespace warpglass::fdtd
