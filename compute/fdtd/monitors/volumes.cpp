#include "compute/fdtd/monitors/volumes.hpp"

#include <fmt/format.h>

#include "compute/core/device/launch.hpp"
#include "compute/io/data/csv.hpp"

namespace warpglass::fdtd {
namespace {

Lattice lattice_of_nodes(const Monitor& monitor) {
  Lattice lattice{.origin = monitor.box.low.as<float>(), .counts = node_counts(monitor)};
  std::array<int, 3> axes{0, 1, 2};
  // A plane across z has its rows along y, since a row of one point would waste a GPU's threads.
  if (lattice.counts.z == 1) {
    axes = {2, 0, 1};
    lattice.counts = {1, lattice.counts.x, lattice.counts.y};
  }
  for (int i = 0; i < 3; ++i) {
    lattice.steps.at(i) = static_cast<float>(monitor.stride[axes.at(i)]) * unit_vector<float>(axes.at(i));
  }
  return lattice;
}

std::vector<Lattice> lattices_of_nodes(const Monitor& monitor) {
  std::vector<Lattice> lattices(field_components, lattice_of_nodes(monitor));
  for (int component = 0; component < field_components; ++component) {
    lattices[component].component = component;
  }
  return lattices;
}

std::vector<std::size_t> shape_of(Vec3i counts) {
  return {static_cast<std::size_t>(counts.x), static_cast<std::size_t>(counts.y),
          static_cast<std::size_t>(counts.z)};
}

/// Places a volume whose points, or cells' corners, are `stride` nodes apart, and adds its axes to the
/// results.
void add_axes(Results& results, const GridLines& lines, Vec3i first, Vec3i stride, Volume& volume) {
  volume.origin = lines.to_metres(first.as<double>());
  volume.spacing = lines.sides(first) * stride.as<double>();
  for (int axis = 0; axis < 3; ++axis) {
    const auto position = [&](int i) { return lines[axis].position(first[axis] + i * stride[axis]); };
    std::vector<double> coordinates(volume.counts[axis]);
    for (int i = 0; i < volume.counts[axis]; ++i) {
      coordinates[i] = volume.of_cells ? 0.5 * (position(i) + position(i + 1)) : position(i);
    }
    for (int i = 0; i < volume.counts[axis] + (volume.of_cells ? 1 : 0) && !lines.is_uniform(); ++i) {
      volume.coordinates.at(axis).push_back(position(i));
    }
    results.datasets.push_back(
        {fmt::format("/{}/{}_m", volume.name, "xyz"[axis]), "m", {coordinates.size()}, coordinates});
  }
}

Volume add_node_axes(Results& results, const GridLines& lines, const Monitor& monitor) {
  Volume volume{.name = monitor.name, .counts = node_counts(monitor)};
  add_axes(results, lines, monitor.box.low, monitor.stride, volume);
  return volume;
}

}  // namespace

Vec3i node_counts(const Monitor& monitor) {
  const Vec3i sides = monitor.box.size();
  return {sides.x / monitor.stride.x + 1, sides.y / monitor.stride.y + 1, sides.z / monitor.stride.z + 1};
}

Volume add_cell_axes(Results& results, const GridLines& lines, const std::string& name, const Box& box,
                     Vec3i stride) {
  Volume volume{.name = name, .of_cells = true};
  for (int axis = 0; axis < 3; ++axis) {
    volume.counts[axis] = std::max(1, divide_rounding_up(box.size()[axis], stride[axis]));
  }
  add_axes(results, lines, box.low, stride, volume);
  return volume;
}

VolumeMonitor::VolumeMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue)
    : FrequencyMonitor(model, monitor, queue, lattices_of_nodes(monitor), monitor.total) {}

void VolumeMonitor::add_field(Results& results, Volume& volume, int first_component) const {
  const bool electric = first_component == 0;
  const float unit = electric ? 1 : static_cast<float>(1 / vacuum_impedance);
  const std::size_t frequencies = monitor_.frequencies.size();
  const std::size_t points = lattices_.front().points();
  const std::string field = electric ? "e" : "h";
  const std::string path = "/" + monitor_.name + "/" + field;
  std::vector<float> real(3 * frequencies * points);
  std::vector<float> imaginary(real.size());
  std::vector<float> sizes(frequencies * points);
  for (std::size_t frequency = 0; frequency < frequencies; ++frequency) {
    const std::size_t first = frequency * points;
    for (int axis = 0; axis < 3; ++axis) {
      const auto values = phasors(frequency, lattices_[first_component + axis]);
      for (std::size_t i = 0; i < points; ++i) {
        real[3 * (first + i) + axis] = unit * values[i].real();
        imaginary[3 * (first + i) + axis] = unit * values[i].imag();
        sizes[first + i] = static_cast<float>(
            std::sqrt(square<double>(sizes[first + i]) + std::norm(Complex(unit * values[i]))));
      }
    }
    const std::string at = fmt::format(" at {:.9g} Hz", monitor_.frequencies[frequency]);
    volume.arrays.insert(volume.arrays.end(),
                         {{fmt::format("{}_abs{}", field, at), path + "_abs", first},
                          {fmt::format("{}_real{}", field, at), path + "_real", 3 * first, 3},
                          {fmt::format("{}_imag{}", field, at), path + "_imag", 3 * first, 3}});
  }
  const char* units = electric ? "V/m" : "A/m";
  std::vector<std::size_t> shape = shape_of(volume.counts);
  shape.insert(shape.begin(), frequencies);
  results.datasets.push_back({path + "_abs", units, shape, std::move(sizes)});
  shape.push_back(3);
  results.datasets.push_back({path + "_real", units, shape, std::move(real)});
  results.datasets.push_back({path + "_imag", units, shape, std::move(imaginary)});
}

void VolumeMonitor::add_results(Results& results) {
  Volume volume = add_node_axes(results, model_.lines, monitor_);
  add_field(results, volume, 0);

  Table table{monitor_.name, {frequency_column(), {"peak_e_abs", "V/m"}, {"rms_e_abs", "V/m"}}};
  const std::size_t points = lattices_.front().points();
  const auto& sizes = std::get<std::vector<float>>(results.datasets[results.datasets.size() - 3].values);
  for (std::size_t first = 0; first < sizes.size(); first += points) {
    double peak = 0;
    double squares = 0;
    double space = 0;
    const float* size = &sizes[first];
    for (int row = 0; row < volume.counts.x * volume.counts.y; ++row) {
      const auto span = [&](int axis, int index) {
        return model_.lines[axis].span(2 * (monitor_.box.low[axis] + index * monitor_.stride[axis]));
      };
      const double area = span(0, row / volume.counts.y) * span(1, row % volume.counts.y);
      for (int z = 0; z < volume.counts.z; ++z, ++size) {
        const double weight = model_.lines.is_uniform() ? 1 : area * span(2, z);
        peak = std::max<double>(peak, *size);
        squares += weight * square<double>(*size);
        space += weight;
      }
    }
    table.columns[1].values.push_back(peak);
    table.columns[2].values.push_back(std::sqrt(squares / space));
  }
  results.tables.push_back(std::move(table));

  add_field(results, volume, 3);
  results.volumes.push_back(std::move(volume));
}

SnapshotMonitor::SnapshotMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue)
    : model_(model),
      monitor_(monitor),
      queue_(queue),
      lattice_(lattice_of_nodes(monitor)),
      values_(queue, field_components * lattice_.points()) {}

void SnapshotMonitor::record(const Fields& fields, std::int64_t steps) {
  if (steps == monitor_.step) {
    launch(queue_, sampling("monitors", static_cast<double>(values_.size())),
           {lattice_.counts.z, lattice_.counts.x * lattice_.counts.y},
           SampleSnapshot{fields, lattice_, monitor_.total, values_.data()});
  }
}

void SnapshotMonitor::add_results(Results& results) {
  Volume volume = add_node_axes(results, model_.lines, monitor_);
  std::vector<std::size_t> shape = shape_of(volume.counts);
  shape.push_back(3);
  const std::string group = "/" + monitor_.name;
  const std::size_t count = values_.size() / 2;
  results.datasets.push_back({group + "/e", "V/m", shape, values_.download(0, count)});
  results.datasets.push_back({group + "/h", "A/m", shape, values_.download(count, count)});
  results.attributes.push_back({group, "time_s", static_cast<double>(monitor_.step) * model_.grid.time_step});
  volume.arrays = {{"e", group + "/e", 0, 3}, {"h", group + "/h", 0, 3}};
  results.volumes.push_back(std::move(volume));
}

void MaterialsMonitor::add_results(Results& results) {
  Volume volume = add_cell_axes(results, model_.lines, monitor_.name, monitor_.box, monitor_.stride);
  const KindBox kinds = storage_.download_kinds(monitor_.box);
  std::vector<std::int32_t> materials;
  std::vector<std::int32_t> metal_edges;
  for (int row = 0; row < volume.counts.x * volume.counts.y; ++row) {
    for (int z = 0; z < volume.counts.z; ++z) {
      const Vec3i at = monitor_.stride * Vec3i{row / volume.counts.y, row % volume.counts.y, z};
      const CellKind& kind = kinds.at(monitor_.box.low + at);
      materials.push_back(static_cast<std::int32_t>(kind.cell_material));
      metal_edges.push_back(0);
      for (int axis = 0; axis < 3; ++axis) {
        const std::uint16_t material = kind.edges.at(axis).materials[0];
        metal_edges.back() |= material != wall_material && model_.is_metal(material) ? 1 << axis : 0;
      }
    }
  }
  const std::string group = "/" + monitor_.name;
  results.datasets.push_back({group + "/material", "1", shape_of(volume.counts), std::move(materials), true});
  results.datasets.push_back(
      {group + "/metal_edges", "1", shape_of(volume.counts), std::move(metal_edges), true});
  volume.arrays = {{"material", group + "/material"}, {"metal_edges", group + "/metal_edges"}};
  results.volumes.push_back(std::move(volume));

  std::string names = "material,name\n";
  for (std::size_t i = 0; i < model_.materials.size(); ++i) {
    names += fmt::format("{},{}\n", i, csv_field(model_.materials[i].name));
  }
  results.attributes.push_back({group, "materials", names});
  results.texts.push_back({monitor_.name + ".csv", names});
}

}  // namespace warpglass::fdtd
