#include "compute/fdtd/monitors/sar.hpp"

#include <fmt/format.h>

#include "compute/core/device/parallel.hpp"
#include "compute/fdtd/monitors/cube_average.hpp"
#include "compute/fdtd/monitors/cubic_cells.hpp"
#include "compute/fdtd/monitors/volumes.hpp"
#include "compute/io/data/csv.hpp"

namespace warpglass::fdtd {
namespace {

constexpr std::array cube_grams{1, 10};

/// The columns of the table before those of the cubes.
constexpr int body_columns = 5;

/// Every edge of the box's cells, and also those that leave its far faces, so that the three lattices have
/// one shape.
std::vector<Lattice> edges_in(const Box& box) {
  std::vector<Lattice> lattices(3);
  for (int axis = 0; axis < 3; ++axis) {
    lattices[axis] = {axis, box.low.as<float>() + stagger(axis), box.size() + Vec3i{1, 1, 1}};
  }
  return lattices;
}

struct SarSummary {
  double kilograms = 0;
  double watts = 0;
  double peak = 0;  ///< The highest SAR of a single cell.

  void add(const SarSummary& more) {
    kilograms += more.kilograms;
    watts += more.watts;
    peak = std::max(peak, more.peak);
  }
};

/// The peak means of one set of masses. They are found on the run's back end if it has the memory, and
/// otherwise on the CPU.
class PeakMeans {
 public:
  PeakMeans(const FieldModel& model, const Box& box, Queue& queue, const Buffer<float>& kilograms)
      : cubes_(model, box),
        own_queue_(fits_on(queue, cubes_.counts()) ? nullptr : make_cpu_queue()),
        queue_(own_queue_ ? *own_queue_ : queue),
        needs_copies_(own_queue_ || !model.lines.is_cubic()),
        kilograms_(resampled(kilograms)),
        averager_(queue_, cubes_.counts(), (needs_copies_ ? kilograms_ : kilograms).data()) {}

  void set_power(const Buffer<float>& watts) {
    averager_.set_power(needs_copies_ ? resampled(watts).data() : watts.data());
  }

  /// The mean, and its position.
  std::array<double, 4> peak(int grams) {
    const CubeAverager::Peak peak = averager_.peak(1e-3 * grams);
    const Vec3d position = std::isnan(peak.sar) ? peak.sar * Vec3d{1, 1, 1} : cubes_.center_of(peak.cell);
    return {peak.sar, position.x, position.y, position.z};
  }

 private:
  static bool fits_on(const Queue& queue, Vec3i counts) {
    const double cells = (counts.x + 1.0) * (counts.y + 1.0) * (counts.z + 1.0);
    return !queue.on_gpu() ||
           (CubeAverager::bytes_per_cell + 2 * sizeof(float)) * cells < 0.9 * free_gpu_memory();
  }

  Buffer<float> resampled(const Buffer<float>& amounts) {
    return needs_copies_ ? Buffer<float>(queue_, cubes_.resample(amounts.download())) : Buffer<float>();
  }

  CubicCells cubes_;
  std::unique_ptr<Queue> own_queue_;
  Queue& queue_;
  bool needs_copies_;
  Buffer<float> kilograms_;
  CubeAverager averager_;
};

Extent cells_in(const SarBox& box) {
  return {box.cells.z, box.cells.x * box.cells.y};
}

Stage over_cells(const SarBox& box, double bytes_per_cell) {
  return {"SAR", bytes_per_cell * static_cast<double>(cells_in(box).count())};
}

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
    : FrequencyMonitor(model, monitor, queue, edges_in(monitor.box), true) {
  KindBox kinds = storage.download_kinds(monitor.box);
  kinds_ = std::move(kinds.kinds);
  indices_ = Buffer<std::uint32_t>(queue, kinds.indices);
  for (int axis = 0; axis < 3; ++axis) {
    spans_.at(axis) = Buffer<float>(queue, model.lines.relative_spans(axis));
  }

  // Fields matter only on lossy edges, unless a conductivity is tilted. A pole has loss at every frequency.
  const auto is_tilted = [](const Material& each) { return each.conductivity.off_diagonal != Vec3d{}; };
  if (std::ranges::none_of(model.materials, is_tilted)) {
    const SarBox box = box_at(0);
    const int rows = lattices_.front().counts.x * lattices_.front().counts.y;
    const Buffer<RowSpan> spans(queue, std::size_t{3} * rows);
    launch(queue, over_cells(box, 3 * sizeof(std::uint32_t)), {rows, 3, 64},
           FindLossySpans{box, spans.data()});
    record_only(spans.download());
  }
}

void SarMonitor::rewind() {
  FrequencyMonitor::rewind();
  table_.reset();
  shown_ = {};
}

SarBox SarMonitor::box_at(std::size_t frequency) {
  const double hertz = monitor_.frequencies[frequency];
  std::vector<Vec3d> conductivities;
  conductivities.reserve(model_.materials.size());
  for (const Material& material : model_.materials) {
    conductivities.push_back({material.conductivity_at(0, hertz), material.conductivity_at(1, hertz),
                              material.conductivity_at(2, hertz)});
  }
  std::vector<KindLoss> losses;
  for (const CellKind& kind : kinds_) {
    const Material& material = model_.materials[kind.cell_material];
    KindLoss& loss = losses.emplace_back(KindLoss{{},
                                                  conductivities[kind.cell_material],
                                                  material.conductivity.off_diagonal,
                                                  material.density,
                                                  kind.cell_material});
    for (int i = 0; i < 12; ++i) {
      const Mixture& edge = kind.edges.at(i / 4);
      const double weight = kind.scales.at(i / 4) * edge.weights.at(i % 4);
      loss.of_edges[i / 4] +=
          is_metal(model_, edge) ? 0 : weight * conductivities[edge.materials.at(i % 4)][i / 4];
    }
  }
  losses_ = Buffer<KindLoss>(queue_, losses);

  const Grid& grid = model_.grid;
  SarBox box{.first = monitor_.box.low,
             .cells = monitor_.box.size(),
             .grid_cells = grid.cells,
             .unit_volume = std::pow(grid.cell, 3),
             .indices = indices_.data(),
             .kinds = losses_.data()};
  for (int axis = 0; axis < 3; ++axis) {
    box.wraps[axis] = grid.periodic[axis] && box.cells[axis] == grid.cells[axis];
    box.spacing.spans.at(axis) = model_.lines.is_cubic() ? nullptr : spans_.at(axis).data();
  }
  return box;
}

double SarMonitor::compute_losses(const SarBox& box, std::size_t frequency, Buffer<float>& watts) {
  const ComputeLosses losses{box, sums_.data() + frequency * points_,
                             0.5 * box.unit_volume * std::norm(scale(frequency)), watts.data()};
  return rounded_sum(reduce(queue_, over_cells(box, 3 * sizeof(Phasor) + 8), cells_in(box), losses).sums[0]);
}

/// Adds a frequency's rows for the materials, and its first columns for the whole body.
void SarMonitor::summarize(std::size_t frequency, double absorbed, Analysis& analysis) const {
  const Vec3i cells = monitor_.box.size();
  const float* const sar = &analysis.sar[frequency * analysis.materials.size()];
  std::array<std::vector<double>, 3> widths;
  for (int axis = 0; axis < 3; ++axis) {
    for (int cell = 0; cell < cells[axis]; ++cell) {
      widths.at(axis).push_back(model_.lines.sides(monitor_.box.low + cell * unit_vector<int>(axis))[axis]);
    }
  }
  std::vector<std::vector<SarSummary>> planes(cells.x, std::vector<SarSummary>(model_.materials.size()));
  parallel_for(cells.x, 1, [&](std::int64_t x, std::int64_t /*end*/) {
    std::size_t i = x * cells.y * cells.z;
    for (const double along_y : widths[1]) {
      for (const double along_z : widths[2]) {
        if (const double density = model_.materials[analysis.materials[i]].density; density > 0) {
          const double mass = density * widths[0][x] * along_y * along_z;
          planes[x][analysis.materials[i]].add({mass, mass * sar[i], sar[i]});
        }
        ++i;
      }
    }
  });

  const double hertz = monitor_.frequencies[frequency];
  SarSummary body;
  for (std::size_t i = 0; i < model_.materials.size(); ++i) {
    SarSummary tissue;
    for (const std::vector<SarSummary>& plane : planes) {
      tissue.add(plane[i]);
    }
    if (tissue.kilograms > 0) {
      body.add(tissue);
      analysis.by_material += fmt::format("{:.12g},{},{},{:.9g},{:.9g},{:.9g},{:.9g}\n", hertz, i,
                                          csv_field(model_.materials[i].name), tissue.kilograms, tissue.watts,
                                          tissue.watts / tissue.kilograms, tissue.peak);
    }
  }
  const std::array row{hertz, absorbed, body.kilograms, body.watts / body.kilograms, body.peak};
  for (std::size_t i = 0; i < row.size(); ++i) {
    analysis.table.columns[i].values.push_back(row.at(i));
  }
}

SarMonitor::Analysis SarMonitor::analyse() {
  const auto cells = static_cast<std::size_t>(monitor_.box.volume());
  const std::size_t frequencies = monitor_.frequencies.size();
  Analysis analysis{large_vector<float>(cells * frequencies), large_vector<std::int32_t>(cells),
                    sar_table(monitor_.name),
                    "frequency_hz,material,name,mass_kg,absorbed_w,mean_w_kg,peak_cell_w_kg\n"};
  const Buffer<float> kilograms(queue_, cells);
  {
    const SarBox box = box_at(0);
    const Buffer<std::int32_t> materials(queue_, cells);
    launch(queue_, over_cells(box, 12), cells_in(box), ListCells{box, kilograms.data(), materials.data()});
    queue_.download(analysis.materials.data(), materials.data(), sizeof(std::int32_t) * cells);
  }
  Buffer<float> values(queue_, cells);
  std::optional<PeakMeans> means;
  if (!table_) {
    means.emplace(model_, monitor_.box, queue_, kilograms);
  }
  for (std::size_t frequency = 0; frequency < frequencies; ++frequency) {
    const SarBox box = box_at(frequency);
    const double absorbed = compute_losses(box, frequency, values);
    if (means) {
      means->set_power(values);
      auto column = analysis.table.columns.begin() + body_columns;
      for (std::size_t i = 0; i < cube_grams.size(); ++i) {
        queue_.report_progress("averaging SAR", static_cast<double>(frequency * cube_grams.size() + i) /
                                                    static_cast<double>(frequencies * cube_grams.size()));
        for (const double value : means->peak(cube_grams.at(i))) {
          column++->values.push_back(value);
        }
      }
    }
    launch(queue_, over_cells(box, 12), cells_in(box), DivideByMass{box, values.data()});
    queue_.download(&analysis.sar[frequency * cells], values.data(), sizeof(float) * cells);
    summarize(frequency, absorbed, analysis);
  }
  if (table_) {
    analysis.table.columns = table_->columns;
  } else if (finished_) {
    table_ = analysis.table;
  }
  return analysis;
}

Overlay SarMonitor::overlay() {
  if (finished_ && shown_.size() == 0) {
    const SarBox box = box_at(0);
    shown_ = Buffer<float>(queue_, cells_in(box).count());
    compute_losses(box, 0, shown_);
    launch(queue_, over_cells(box, 12), cells_in(box), DivideByMass{box, shown_.data()});
  }
  return {shown_.data(), monitor_.box};
}

Plot SarMonitor::plot(std::size_t /*index*/) {
  return sar_spectrum().plot(monitor_.frequencies,
                             finished_ ? columns_of(table_ ? *table_ : analyse().table) : Columns());
}

void SarMonitor::add_results(Results& results) {
  Analysis found = analyse();
  const std::string group = "/" + monitor_.name;
  Volume volume = add_cell_axes(results, model_.lines, monitor_.name, monitor_.box);
  for (std::size_t i = 0; i < monitor_.frequencies.size(); ++i) {
    volume.arrays.push_back({fmt::format("sar at {:.9g} Hz", monitor_.frequencies[i]), group + "/sar",
                             i * found.materials.size()});
  }
  volume.arrays.push_back({"material", group + "/material"});
  const auto sides = volume.counts.as<std::size_t>();
  results.datasets.push_back({group + "/sar",
                              "W/kg",
                              {monitor_.frequencies.size(), sides.x, sides.y, sides.z},
                              std::move(found.sar),
                              true});
  results.datasets.push_back(
      {group + "/material", "1", {sides.x, sides.y, sides.z}, std::move(found.materials), true});
  results.volumes.push_back(std::move(volume));
  results.tables.push_back(std::move(found.table));
  results.texts.push_back({monitor_.name + ".tissues.csv", found.by_material});
  results.attributes.push_back({group, "tissues", found.by_material});
}

}  // namespace warpglass::fdtd
