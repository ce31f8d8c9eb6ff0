#include "compute/fdtd/monitors/sar.hpp"

#include <fmt/format.h>

#include <numeric>

#include "compute/core/device/parallel.hpp"
#include "compute/fdtd/monitors/cubic_cells.hpp"
#include "compute/fdtd/monitors/volumes.hpp"
#include "compute/io/data/csv.hpp"

namespace warpglass::fdtd {
namespace {

constexpr std::array cube_grams{1, 10};

/// Every edge of the box's cells, and also those that leave its far faces, so that the three lattices have
/// one shape.
std::vector<Lattice> edges_in(const Box& box) {
  std::vector<Lattice> lattices(3);
  for (int axis = 0; axis < 3; ++axis) {
    lattices[axis] = {axis, box.low.as<float>() + stagger(axis), box.size() + Vec3i{1, 1, 1}};
  }
  return lattices;
}

/// The ohmic losses in a box of cells at one frequency.
class Losses {
 public:
  Losses(const FieldModel& model, const KindBox& kinds, const Box& box, double frequency,
         std::vector<std::complex<float>> fields)
      : model_(model),
        kinds_(kinds.kinds),
        indices_(kinds.indices),
        first_(box.low),
        cells_(box.size()),
        fields_(std::move(fields)) {
    for (const Material& material : model.materials) {
      conductivities_.push_back({material.conductivity_at(0, frequency),
                                 material.conductivity_at(1, frequency),
                                 material.conductivity_at(2, frequency)});
    }
    for (const CellKind& kind : kinds_) {
      Vec3d& sum = of_edges_.emplace_back();
      for (int i = 0; i < 12; ++i) {
        const Mixture& edge = kind.edges.at(i / 4);
        const double weight = kind.scales.at(i / 4) * edge.weights.at(i % 4);
        sum[i / 4] += is_metal(model, edge) ? 0 : weight * conductivities_[edge.materials.at(i % 4)][i / 4];
      }
    }
    for (int axis = 0; axis < 3; ++axis) {
      wraps_[axis] = model.grid.periodic[axis] && cells_[axis] == model.grid.cells[axis];
    }
  }

  /// Twice the time-averaged power in a cell, over the unit cell's volume. The loss of edges whose cells are
  /// all lossless is added to `stray`.
  double in_cell(Vec3i cell, double& stray) const {
    const std::uint32_t cell_material = kind(cell).cell_material;
    const double own_volume = volume(cell);
    double sum = 0;
    Vector3<std::complex<double>> mean;
    for (int axis = 0; axis < 3; ++axis) {
      for (int corner = 0; corner < 4; ++corner) {
        const Vec3i node = cell + offset(axis, corner);
        const double own = of_edge(axis, node);
        const std::complex<double> field = fields_[axis * indices_.size() + index(node)];
        mean[axis] += 0.25 * field;
        if (own == 0) {
          continue;
        }
        const double around = around_edge(axis, node);
        (around > 0 ? sum : stray) +=
            own * std::norm(field) *
            (around > 0 ? conductivities_[cell_material][axis] * own_volume / around : 0.25);
      }
    }
    const Vec3d across = model_.materials[cell_material].conductivity.off_diagonal;
    for (int axis = 0; axis < 3; ++axis) {
      sum +=
          2 * own_volume * across[axis] * (mean[next_axis(axis)] * std::conj(mean[last_axis(axis)])).real();
    }
    return sum;
  }

 private:
  static Vec3i offset(int axis, int corner) {
    return corner / 2 * unit_vector<int>(next_axis(axis)) + corner % 2 * unit_vector<int>(last_axis(axis));
  }
  std::size_t index(Vec3i node) const {
    return (static_cast<std::size_t>(node.x) * (cells_.y + 1) + node.y) * (cells_.z + 1) + node.z;
  }
  const CellKind& kind(Vec3i node) const { return kinds_[indices_[index(node)]]; }

  /// An edge's conductivity times its volume, and a cell's volume, in unit cells.
  double of_edge(int axis, Vec3i node) const {
    return of_edges_[indices_[index(node)]][axis] *
           spacing_.volume(axis, component_min(first_ + node, model_.grid.cells - unit_vector<int>(axis)));
  }
  double volume(Vec3i cell) const {
    const Vec3i at = 2 * component_min(first_ + cell, model_.grid.cells - Vec3i{1, 1, 1}) + Vec3i{1, 1, 1};
    return spacing_.span(0, at.x) * spacing_.span(1, at.y) * spacing_.span(2, at.z);
  }

  /// Sums the conductivities times the volumes of the four cells around an edge. Cells below the box are
  /// taken to equal its first ones.
  double around_edge(int axis, Vec3i node) const {
    double sum = 0;
    for (int corner = 0; corner < 4; ++corner) {
      Vec3i cell = node - offset(axis, corner);
      for (int i = 0; i < 3; ++i) {
        cell[i] = cell[i] >= 0 ? cell[i] : (wraps_[i] ? cells_[i] - 1 : 0);
      }
      sum += conductivities_[kind(cell).cell_material][axis] * volume(cell);
    }
    return sum;
  }

  const FieldModel& model_;
  const std::vector<CellKind>& kinds_;
  const std::vector<std::uint32_t>& indices_;
  Vec3i first_;
  Vec3i cells_;
  Vector3<bool> wraps_;
  std::vector<std::complex<float>> fields_;
  std::vector<Vec3d> conductivities_;
  std::vector<Vec3d> of_edges_;  ///< For each kind.
  Spacing spacing_ = model_.lines.spacing();
};

Table sar_table(const std::string& name) {
  Table table{name,
              {{"frequency_hz", "Hz"},
               {"absorbed_w", "W"},
               {"mass_kg", "kg"},
               {"whole_body_w_kg", "W/kg"},
               {"peak_cell_w_kg", "W/kg"}}};
  for (const int grams : cube_grams) {
    table.columns.push_back({fmt::format("peak_{}g_w_kg", grams), "W/kg"});
    for (const char axis : {'x', 'y', 'z'}) {
      table.columns.push_back({fmt::format("peak_{}g_{}_m", grams, axis), "m"});
    }
  }
  return table;
}

}  // namespace

SarMonitor::SarMonitor(const FieldModel& model, const Monitor& monitor, const FieldStorage& storage,
                       Queue& queue)
    : FrequencyMonitor(model, monitor, queue, edges_in(monitor.box), true), storage_(storage) {}

void SarMonitor::rewind() {
  FrequencyMonitor::rewind();
  analysis_.reset();
  analysis_is_final_ = false;
  shown_ = {};
}

std::vector<float> SarMonitor::cell_watts(std::size_t frequency, const KindBox& kinds, double& total) const {
  const Vec3i cells = monitor_.box.size();
  const Losses losses(model_, kinds, monitor_.box, monitor_.frequencies[frequency], phasors(frequency));
  const double to_watts = 0.5 * std::pow(model_.grid.cell, 3);
  std::vector<float> watts(static_cast<std::size_t>(monitor_.box.volume()));
  std::vector<double> planes(cells.x);
  parallel_for(cells.x, 1, [&](std::int64_t x, std::int64_t /*end*/) {
    double sum = 0;
    for (int i = 0; i < cells.y * cells.z; ++i) {
      const double loss = losses.in_cell({static_cast<int>(x), i / cells.z, i % cells.z}, sum);
      watts[x * cells.y * cells.z + i] = static_cast<float>(to_watts * loss);
      sum += loss;
    }
    planes[x] = sum;
  });
  total = to_watts * std::accumulate(planes.begin(), planes.end(), 0.0);
  return watts;
}

void SarMonitor::analyse(std::size_t frequency, const KindBox& kinds, Analysis& analysis) const {
  double absorbed = 0;
  std::vector<float> watts = cell_watts(frequency, kinds, absorbed);
  std::vector<float> kilograms(watts.size());
  std::vector<SarSummary> sar_summaries(model_.materials.size());
  const Vec3i cells = monitor_.box.size();
  const bool is_uniform = model_.lines.is_uniform();
  Vec3d sides = model_.lines.sides({});
  for (std::size_t i = 0; i < watts.size(); ++i) {
    if (!is_uniform) {
      const auto row = static_cast<int>(i / cells.z);
      sides = model_.lines.sides(monitor_.box.low +
                                 Vec3i{row / cells.y, row % cells.y, static_cast<int>(i % cells.z)});
    }
    const double mass = model_.materials[analysis.materials[i]].density * (sides.x * sides.y * sides.z);
    const double sar = mass > 0 ? watts[i] / mass : 0;
    SarSummary& sar_summary = sar_summaries[analysis.materials[i]];
    sar_summary = {sar_summary.kilograms + mass, sar_summary.watts + watts[i],
                   std::max(sar_summary.peak, sar)};
    kilograms[i] = static_cast<float>(mass);
    analysis.sar.push_back(static_cast<float>(sar));
  }

  const double hertz = monitor_.frequencies[frequency];
  SarSummary body;
  for (std::size_t i = 0; i < sar_summaries.size(); ++i) {
    if (const SarSummary& sar_summary = sar_summaries[i]; sar_summary.kilograms > 0) {
      body = {body.kilograms + sar_summary.kilograms, body.watts + sar_summary.watts,
              std::max(body.peak, sar_summary.peak)};
      analysis.by_material +=
          fmt::format("{:.12g},{},{},{:.9g},{:.9g},{:.9g},{:.9g}\n", hertz, i,
                      csv_field(model_.materials[i].name), sar_summary.kilograms, sar_summary.watts,
                      sar_summary.watts / sar_summary.kilograms, sar_summary.peak);
    }
  }
  std::vector<double> row{hertz, absorbed, body.kilograms, body.watts / body.kilograms, body.peak};
  const CubicCells cubes(model_, monitor_.box);
  kilograms = cubes.resample(std::move(kilograms));
  watts = cubes.resample(std::move(watts));
  const CubeAverager averager(cubes.counts(), kilograms, watts);
  for (const int grams : cube_grams) {
    const CubeAverager::Peak peak = averager.peak(1e-3 * grams);
    const Vec3d position = std::isnan(peak.sar) ? peak.sar * Vec3d{1, 1, 1} : cubes.center_of(peak.cell);
    row.insert(row.end(), {peak.sar, position.x, position.y, position.z});
  }
  for (std::size_t i = 0; i < row.size(); ++i) {
    analysis.table.columns[i].values.push_back(row[i]);
  }
}

const SarMonitor::Analysis& SarMonitor::analysis() {
  if (analysis_is_final_) {
    return *analysis_;
  }
  const Vec3i cells = monitor_.box.size();
  const KindBox kinds = storage_.download_kinds(monitor_.box);
  Analysis& analysis = analysis_.emplace(
      Analysis{.table = sar_table(monitor_.name),
               .by_material = "frequency_hz,material,name,mass_kg,absorbed_w,mean_w_kg,peak_cell_w_kg\n"});
  analysis.materials.reserve(static_cast<std::size_t>(monitor_.box.volume()));
  analysis.sar.reserve(analysis.materials.capacity() * monitor_.frequencies.size());
  for (int row = 0; row < cells.x * cells.y; ++row) {
    const std::size_t first = (static_cast<std::size_t>(row) + row / cells.y) * (cells.z + 1);
    for (int z = 0; z < cells.z; ++z) {
      analysis.materials.push_back(
          static_cast<std::int32_t>(kinds.kinds[kinds.indices[first + z]].cell_material));
    }
  }
  for (std::size_t frequency = 0; frequency < monitor_.frequencies.size(); ++frequency) {
    analyse(frequency, kinds, analysis);
  }
  analysis_is_final_ = finished_;
  return analysis;
}

Overlay SarMonitor::overlay() {
  if (finished_ && shown_.size() == 0) {
    const Analysis& found = analysis();
    shown_ = Buffer<float>(queue_, found.materials.size());
    queue_.upload(shown_.data(), found.sar.data(), sizeof(float) * shown_.size());
  }
  return {shown_.data(), monitor_.box};
}

Plot SarMonitor::plot(std::size_t /*index*/) {
  return sar_spectrum().plot(monitor_.frequencies, finished_ ? columns_of(analysis().table) : Columns());
}

void SarMonitor::add_results(Results& results) {
  const Analysis& found = analysis();
  const std::string group = "/" + monitor_.name;
  Volume volume = add_cell_axes(results, model_.lines, monitor_.name, monitor_.box);
  const auto sides = volume.counts.as<std::size_t>();
  results.datasets.push_back(
      {group + "/sar", "W/kg", {monitor_.frequencies.size(), sides.x, sides.y, sides.z}, found.sar});
  results.datasets.push_back({group + "/material", "1", {sides.x, sides.y, sides.z}, found.materials});
  for (std::size_t i = 0; i < monitor_.frequencies.size(); ++i) {
    volume.arrays.push_back({fmt::format("sar at {:.9g} Hz", monitor_.frequencies[i]), group + "/sar",
                             i * found.materials.size()});
  }
  volume.arrays.push_back({"material", group + "/material"});
  results.volumes.push_back(std::move(volume));
  results.tables.push_back(found.table);
  results.texts.push_back({monitor_.name + ".tissues.csv", found.by_material});
  results.attributes.push_back({group, "tissues", found.by_material});
}

}  // namespace warpglass::fdtd
