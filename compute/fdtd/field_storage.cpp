#include "compute/fdtd/field_storage.hpp"

#include <algorithm>

#include "compute/core/launch.hpp"
#include "compute/fdtd/grading.hpp"

namespace warpglass::fdtd {
namespace {

/// Keeps each array of the state on a boundary of 128 bytes.
std::size_t padded_floats(std::size_t floats) {
  return divide_rounding_up<std::size_t>(floats, 32) * 32;
}

}  // namespace

FieldStorage::FieldStorage(const Model& model, Queue& queue, const Options& options)
    : model_(model), queue_(queue) {
  MaterialGrid sampled = sample_materials(model, options.most_marks);
  unmarked_ = coefficients_ = Coefficients(model, sampled.kinds);
  materials_ = Buffer<MaterialIndex>(queue, sampled.indices);
  gradings_ = choose_gradings(model, sampled);

  const Vec3d stretch = model.grid.stretch;
  fields_ = {.grid = model.grid,
             .courant = static_cast<float>(light_speed * model.grid.time_step / model.grid.cell),
             .component_stride = component_stride(model.grid),
             .materials = materials_.data(),
             .unstretch = Vec3d{1 / stretch.x, 1 / stretch.y, 1 / stretch.z}.as<float>()};
  const std::size_t pole_floats = add_poles(sampled);
  coupling_ = Coupling(model, sampled, solver_.poles.states(), queue);
  add_state(options, pole_floats);

  unmixed_ = sampled.unmixed;
  kinds_ = std::move(sampled.kinds);
  unmarked_kinds_ = kinds_.size();
  upload_tables();
}

std::size_t FieldStorage::add_poles(const MaterialGrid& sampled) {
  Poles& poles = solver_.poles;
  poles.relaxation_count = coefficients_.relaxation_count;
  poles.resonance_count = coefficients_.resonance_count;
  if (poles.states() == 0) {
    return 0;
  }
  const int pitch = model_.grid.pitch;
  std::vector<PoleRow> rows(sampled.indices.size() / pitch);
  parallel_for(std::ssize(rows), 256, [&](std::int64_t begin, std::int64_t end) {
    const auto has_poles = [&](MaterialIndex index) { return coefficients_.dispersive[index] != 0; };
    for (std::int64_t i = begin; i < end; ++i) {
      const auto row = std::span(sampled.indices).subspan(i * pitch, pitch);
      const auto first = std::find_if(row.begin(), row.end(), has_poles) - row.begin();
      const auto last = row.rend() - std::find_if(row.rbegin(), row.rend(), has_poles);
      if (first < last) {
        rows[i].first = static_cast<std::uint16_t>(first / cells_per_vector * cells_per_vector);
        rows[i].end = static_cast<std::uint16_t>(divide_rounding_up<std::int64_t>(last, cells_per_vector) *
                                                 cells_per_vector);
      }
    }
  });
  for (PoleRow& row : rows) {
    row.first_vector = static_cast<std::uint32_t>(poles.cells / cells_per_vector);
    poles.cells += row.end - row.first;
  }
  pole_rows_ = Buffer<PoleRow>(queue_, rows);
  poles.rows = pole_rows_.data();
  return poles.cells * 3 * poles.states();
}

Method FieldStorage::choose_method(const Options& options) const {
  if constexpr (built_with_cuda) {
    if (!queue_.on_gpu() || !coupling_.empty()) {
      return Method::passes;
    }
    // Below these, the rims and the starts of tiles cost what they save.
    constexpr double fewest_tiled_cells = 1.2e7;
    constexpr double least_yield = 0.55;
    constexpr double reserve_bytes = 5e8;
    const Grid grid = model_.grid.as_stored();
    if (options.method.value_or(Method::resident) == Method::resident && fits_on_chip(grid)) {
      return Method::resident;
    }
    const bool pays =
        grid.count() > fewest_tiled_cells && grid.cells.x > 32 && tile_yield(grid) > least_yield;
    const double needed =
        options.other_bytes + sizeof(float) * static_cast<double>(state_floats_) + reserve_bytes;
    if ((options.method ? *options.method == Method::tiles : pays) && fits_tiles(grid) &&
        needed < free_gpu_memory()) {
      return Method::tiles;
    }
  }
  return Method::passes;
}

void FieldStorage::add_state(const Options& options, std::size_t pole_floats) {
  const Grid grid = model_.grid.as_stored();
  const Vec3i axes = model_.grid.to_slots(Vec3i{0, 1, 2});
  std::vector<std::pair<float**, std::size_t>> arrays{
      {&fields_.values, field_components * fields_.component_stride}, {&solver_.poles.memory, pole_floats}};
  for (int which = 0; which < field_components; ++which) {
    const int slot = which % 3;
    const LayerProfile profile = layer_profile(grid, slot, which < 3 ? 0 : 0.5, gradings_.at(axes[slot]));
    Layers& layers = (which < 3 ? solver_.layers_of_e : solver_.layers_of_h).at(slot);
    layers = layer_shape(grid, slot, queue_.on_gpu() ? cells_per_thread : cells_per_vector);
    layers.decay = profiles_.emplace_back(queue_, profile.decay).data();
    layers.weight = profiles_.emplace_back(queue_, profile.weight).data();
    arrays.emplace_back(&layers.memory, 2 * layers.volume());
  }
  for (const auto& [start, floats] : arrays) {
    state_floats_ += padded_floats(floats);
  }

  // After a wall, the cells that a tile keeps start half way through a sector, unless the rows do.
  solver_.method = choose_method(options);
  const bool tiled = solver_.method == Method::tiles;
  const std::size_t skew = tiled && !grid.periodic.z ? cells_per_thread : 0;
  state_ = Buffer<float>(queue_, (tiled ? 2 : 1) * state_floats_ + skew);
  solver_.twin = tiled ? static_cast<std::ptrdiff_t>(state_floats_) : 0;
  float* next = state_.data() + skew;
  for (const auto& [start, floats] : arrays) {
    *start = std::exchange(next, next + padded_floats(floats));
  }
  if constexpr (built_with_cuda) {
    mailboxes_ = Buffer<char>(queue_, solver_.method == Method::resident ? mailbox_bytes() : 0);
    solver_.mailboxes = mailboxes_.data();
  }
}

void FieldStorage::upload_tables() {
  tables_.clear();
  const auto upload = [&]<class T>(const std::vector<T>& table) -> const T* {
    if (table.empty()) {
      return nullptr;
    }
    char* memory = tables_.emplace_back(queue_, table.size() * sizeof(T)).data();
    queue_.upload(memory, table.data(), table.size() * sizeof(T));
    return reinterpret_cast<const T*>(memory);
  };
  fields_.updates = upload(coefficients_.updates);
  fields_.face_updates = upload(coefficients_.face_updates);
  fields_.permittivities = upload(coefficients_.permittivities);
  fields_.permeabilities = upload(coefficients_.permeabilities);
  fields_.fillings = upload(coefficients_.fillings);
  solver_.poles.relaxations = upload(coefficients_.relaxations);
  solver_.poles.resonances = upload(coefficients_.resonances);
  solver_.poles.dispersive = upload(coefficients_.dispersive);
  solver_.fields = fields_;
  solver_.fields.grid = model_.grid.as_stored();
  set_incident(fields_.incident);
}

void FieldStorage::mark(const MarkedCells& cells, int most_steps) {
  for (const auto& [cell, index] : before_marks_) {
    queue_.upload(materials_.data() + cell, &index, sizeof(index));
  }
  before_marks_.clear();
  coefficients_ = unmarked_;
  kinds_.resize(unmarked_kinds_);

  std::vector<std::size_t> in_order(cells.by_cell().size());
  for (const auto& [cell, mark] : cells.by_cell()) {
    in_order[mark.number] = cell;
  }
  for (const std::size_t cell : in_order) {
    const MarkedCells::Mark& mark = cells.by_cell().at(cell);
    const auto index = static_cast<MaterialIndex>(kinds_.size());
    kinds_.push_back(kinds_[before_marks_[cell] = materials_.at(cell)]);
    coefficients_.add(model_, kinds_.back(), mark.lumps);
    coefficients_.fillings.back() = mark.driven ? source_filling : probe_filling;
    queue_.upload(materials_.data() + cell, &index, sizeof(index));
  }
  upload_tables();
  marked_cells_ = Buffer<std::size_t>(queue_, in_order);
  solver_.marks =
      in_order.empty() ? Marks{} : Marks{static_cast<int>(unmarked_kinds_), marked_cells_.count()};
  drives_ = Buffer<float>(queue_, static_cast<std::size_t>(most_steps) * solver_.marks.row());
  samples_ = Buffer<float>(queue_, drives_.size());
}

double FieldStorage::gain(int slot) const {
  const std::size_t edge = 3 * (unmarked_kinds_ + slot / field_components) + slot % 3;
  if (slot % field_components < 3) {
    return coefficients_.updates[edge].gain;
  }
  return coefficients_.face_updates.empty() ? fields_.courant : coefficients_.face_updates[edge].gain;
}

std::vector<MaterialIndex> FieldStorage::download_kinds(const Box& nodes) const {
  const Grid& grid = model_.grid;
  const Vec3i counts = nodes.sides() + Vec3i{1, 1, 1};
  const std::size_t plane_size = grid.stored() / grid.cells.x;
  std::vector<MaterialIndex> indices;
  indices.reserve(static_cast<std::size_t>(counts.x) * counts.y * counts.z);
  for (int x = nodes.low.x; x <= nodes.high.x; ++x) {
    const std::vector<MaterialIndex> plane = materials_.download(x % grid.cells.x * plane_size, plane_size);
    for (int y = nodes.low.y; y <= nodes.high.y; ++y) {
      for (int z = nodes.low.z; z <= nodes.high.z; ++z) {
        indices.push_back(plane[grid.index({0, y % grid.cells.y, z == grid.cells.z ? 0 : z})]);
      }
    }
  }
  return indices;
}

void FieldStorage::set_incident(const Incident& incident) {
  const Grid& grid = model_.grid;
  Incident& stored = solver_.fields.incident = fields_.incident = incident;
  stored.absent = (1U << field_components) - 1;
  for (int i = 0; i < stored.count; ++i) {
    PlaneWave& wave = stored.waves.at(i);
    wave.electric = grid.to_slots(wave.electric);
    wave.magnetic = grid.to_slots(wave.magnetic);
    wave.slowness = grid.to_slots(wave.slowness);
    std::rotate(wave.fade.begin(), wave.fade.begin() + (grid.flat ? 2 : 0), wave.fade.end());
    for (int component = 0; component < field_components; ++component) {
      stored.absent &= wave.amplitude(component) != 0 ? ~(1U << component) : ~0U;
    }
  }
}

void FieldStorage::advance(int steps) {
  solver_.marks.drives = drives_.data();
  solver_.marks.samples = samples_.data();
  if (coupling_.empty()) {
    advance_fields(queue_, solver_, steps);
    fields_.values = solver_.fields.values;
    fields_.incident.skip(steps);
    return;
  }
  for (int step = 0; step < steps; ++step) {
    float* const samples = solver_.marks.samples;
    advance_fields(queue_, solver_, 1);
    fields_.incident.skip(1);
    coupling_.correct(queue_, fields_, solver_.poles);
    launch(queue_, sampling("tensors", 3.0 * marked_cells_.count()), {marked_cells_.count()},
           ResampleMarks{fields_, marked_cells_.data(), samples});
  }
}

void FieldStorage::clear() {
  state_.zero();
  coupling_.state().zero();
}

void FieldStorage::transfer(StateArchive& archive) {
  archive.device_bytes(fields_.values, sizeof(float) * state_floats_);
  archive.buffer(coupling_.state());
}

}  // namespace warpglass::fdtd
