#include "compute/fdtd/field_storage.hpp"

#include <algorithm>

#include "compute/fdtd/grading.hpp"

namespace warpglass::fdtd {

FieldStorage::FieldStorage(const Model& model, Queue& queue, const Options& options)
    : model_(model), queue_(queue), division_(model, queue) {
  MaterialGrid sampled = sample_materials(model, options.most_marks, division_.held, queue.ranks());
  unmarked_ = coefficients_ = Coefficients(model, sampled.kinds);
  gradings_ = choose_gradings(model, sampled, division_.owned, queue.ranks());
  blocks_ = {&slab_.emplace(model, queue, sampled, coefficients_, gradings_, options)};
  if (division_.held.is_part()) {
    for (Block& end :
         halo_.emplace(model, queue, division_, *slab_, sampled, coefficients_, gradings_).ends()) {
      blocks_.push_back(&end);
    }
  }

  unmixed_ = sampled.unmixed;
  kinds_ = std::move(sampled.kinds);
  unmarked_kinds_ = kinds_.size();
  upload_tables();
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
  const Poles poles{.relaxations = upload(coefficients_.relaxations),
                    .resonances = upload(coefficients_.resonances),
                    .dispersive = upload(coefficients_.dispersive)};
  for (Block* block : blocks_) {
    block->use_tables(fields_, poles);
  }
  follow_slab();
}

void FieldStorage::follow_slab() {
  fields_ = slab_->fields();
  fields_.grid = model_.grid;
  fields_.incident.planes = {};
  fields_.held = division_.held;
  fields_.owned = division_.owned;
}

void FieldStorage::mark(const MarkedCells& cells, int most_steps) {
  marked_cells_.resize(cells.by_cell().size());
  for (const auto& [cell, mark] : cells.by_cell()) {
    marked_cells_[mark.number] = cell;
  }
  const auto first = static_cast<int>(unmarked_kinds_);
  std::vector<MaterialIndex> before = slab_->mark(marked_cells_, first, most_steps);
  queue_.ranks().merge(before);
  for (Block* end : std::span(blocks_).subspan(1)) {
    end->mark(marked_cells_, first, most_steps);
  }

  coefficients_ = unmarked_;
  kinds_.resize(unmarked_kinds_);
  for (const std::size_t cell : marked_cells_) {
    const MarkedCells::Mark& mark = cells.by_cell().at(cell);
    kinds_.push_back(kinds_[before[mark.number]]);
    coefficients_.add(model_, kinds_.back(), mark.lumps);
    coefficients_.fillings.back() = mark.driven ? source_filling : probe_filling;
  }
  upload_tables();
  drives_ = Buffer<float>(queue_, slab_->samples().size());
}

void FieldStorage::merge_samples(int steps) {
  if (!halo_) {
    return;
  }
  std::vector<float> samples =
      slab_->samples().download(0, static_cast<std::size_t>(steps) * solver().marks.row());
  const std::size_t plane_size = model_.grid.index({1, 0, 0});
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const std::size_t cell = marked_cells_[i / field_components % marked_cells_.size()];
    samples[i] = division_.owned.has(static_cast<int>(cell / plane_size)) ? samples[i] : 0;
  }
  queue_.ranks().merge(samples);
  slab_->samples().upload(samples);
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
  const Vec3i counts = nodes.size() + Vec3i{1, 1, 1};
  const std::size_t plane_size = grid.stored() / grid.cells.x;
  std::vector<MaterialIndex> indices;
  indices.reserve(static_cast<std::size_t>(counts.x) * counts.y * counts.z);
  for (int x = nodes.low.x; x <= nodes.high.x; ++x) {
    const int wrapped = x % grid.cells.x;
    const std::vector<MaterialIndex> plane =
        division_.owned.has(wrapped)
            ? slab_->materials().download(division_.held.local(wrapped) * plane_size, plane_size)
            : std::vector<MaterialIndex>(plane_size);
    for (int y = nodes.low.y; y <= nodes.high.y; ++y) {
      for (int z = nodes.low.z; z <= nodes.high.z; ++z) {
        indices.push_back(plane[grid.index({0, y % grid.cells.y, z == grid.cells.z ? 0 : z})]);
      }
    }
  }
  queue_.ranks().merge(indices);
  return indices;
}

void FieldStorage::set_incident(const Incident& incident) {
  for (Block* block : blocks_) {
    block->set_incident(incident);
  }
  follow_slab();
}

void FieldStorage::advance(int steps) {
  if (halo_) {
    halo_->advance(steps, drives_.data());
  } else {
    slab_->advance(steps, drives_.data(), 0);
  }
  follow_slab();
}

void FieldStorage::clear() {
  slab_->clear();
}

void FieldStorage::transfer(StateArchive& archive) {
  slab_->transfer(archive);
}

}  // namespace warpglass::fdtd
