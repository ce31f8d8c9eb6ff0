#include "compute/fdtd/solver/field_storage.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "compute/core/device/parallel.hpp"
#include "compute/fdtd/grid/unfolding.hpp"
#include "compute/fdtd/solver/pml_grading.hpp"

namespace warpglass::fdtd {
namespace {

/// Tables that go to the back end as one array.
class PackedTables {
 public:
  /// `upload` points `address` at the table, unless that is empty.
  template <class T>
  void add(const std::vector<T>& table, const T*& address) {
    constexpr std::size_t alignment = 16;
    if (!table.empty()) {
      const std::size_t offset = divide_rounding_up(bytes_.size(), alignment) * alignment;
      bytes_.resize(offset + sizeof(T) * table.size());
      std::memcpy(&bytes_[offset], table.data(), sizeof(T) * table.size());
      pointers_.emplace_back(
          [&address, offset](const char* start) { address = reinterpret_cast<const T*>(start + offset); });
    }
  }

  void upload(Queue& queue, Buffer<char>& buffer) const {
    buffer.assign(queue, bytes_);
    for (const auto& point : pointers_) {
      point(buffer.data());
    }
  }

 private:
  std::vector<char> bytes_;
  std::vector<std::function<void(const char*)>> pointers_;
};

/// Gives a box the kinds that its indices name, and renumbers those.
void keep_used_kinds(const std::vector<CellKind>& kinds, KindBox& box) {
  constexpr std::int64_t grain = 1 << 20;
  std::vector<std::atomic<bool>> is_used(kinds.size());
  parallel_for(std::ssize(box.indices), grain, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      if (!is_used[box.indices[i]].load(std::memory_order_relaxed)) {
        is_used[box.indices[i]] = true;
      }
    }
  });
  std::vector<std::uint32_t> renumbered(kinds.size());
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    if (is_used[i]) {
      renumbered[i] = static_cast<std::uint32_t>(box.kinds.size());
      box.kinds.push_back(kinds[i]);
    }
  }
  parallel_for(std::ssize(box.indices), grain, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      box.indices[i] = renumbered[box.indices[i]];
    }
  });
}

}  // namespace

FieldStorage::FieldStorage(const FieldModel& whole, Queue& queue, const Options& options)
    : folded_(whole.folding.is_identity() ? std::nullopt : std::optional(stepped_model(whole))),
      model_(folded_ ? *folded_ : whole),
      queue_(queue),
      subdomain_(model_, queue) {
  const FieldModel& model = model_;
  std::optional<MaterialGrid> own;
  std::optional<MaterialGrid>& grid = options.shared_grid != nullptr ? *options.shared_grid : own;
  if (!grid) {
    grid = sample_materials(model, options.max_tagged_cells, subdomain_.held, queue.ranks());
  }
  const MaterialGrid& sampled = *grid;
  untagged_ = coefficients_ = Coefficients(model, sampled.kinds);
  gradings_ = choose_gradings(model, sampled, subdomain_.owned, queue.ranks());
  blocks_ = {&slab_.emplace(model, queue, sampled, coefficients_, gradings_, options)};
  if (subdomain_.held.is_part()) {
    for (Block& end :
         halo_.emplace(model, queue, subdomain_, *slab_, sampled, coefficients_, gradings_).ends()) {
      blocks_.push_back(&end);
    }
  }

  for (int axis = 0; axis < 3; ++axis) {
    spans_.at(axis) = Buffer<float>(queue, model.lines.relative_spans(axis));
  }
  is_staircase_ = sampled.is_staircase;
  used_objects_ = sampled.used;
  kinds_ = sampled.kinds;
  untagged_kinds_ = kinds_.size();
  upload_tables();
}

void FieldStorage::upload_tables() {
  const Coefficients& all = coefficients_;
  Solver tables;
  PackedTables packed;
  packed.add(all.updates, tables.fields.updates);
  packed.add(all.face_updates, tables.fields.face_updates);
  packed.add(all.permittivities, tables.fields.permittivities);
  packed.add(all.inertias, tables.fields.inertias);
  packed.add(all.permeabilities, tables.fields.permeabilities);
  packed.add(all.cell_materials, tables.fields.cell_materials);
  for (const auto& [own, poles] :
       {std::pair{&all.poles, &tables.poles}, {&all.face_poles, &tables.face_poles}}) {
    packed.add(own->relaxations, poles->relaxations);
    packed.add(own->resonances, poles->resonances);
    packed.add(own->dispersive, poles->dispersive);
  }
  packed.upload(queue_, tables_);
  for (Block* block : blocks_) {
    block->use_tables(tables);
  }
  follow_slab();
}

void FieldStorage::follow_slab() {
  const Incident incident = fields_.incident;
  fields_ = slab_->fields();
  fields_.grid = model_.grid;
  fields_.incident = incident;
  fields_.folding = model_.folding;
  if (!model_.lines.is_cubic()) {
    fields_.spacing = {{spans_[0].data(), spans_[1].data(), spans_[2].data()}};
  }
  fields_.held = subdomain_.held;
  fields_.owned = subdomain_.owned;
}

void FieldStorage::set_tagged_cells(const TaggedCellList& cells, int max_steps) {
  tagged_indices_.resize(cells.by_cell().size());
  for (const auto& [cell, tagged] : cells.by_cell()) {
    tagged_indices_[tagged.number] = cell;
  }
  const auto first = static_cast<int>(untagged_kinds_);
  std::vector<MaterialIndex> before = slab_->set_tagged_cells(tagged_indices_, first, max_steps);
  queue_.ranks().merge(before);
  for (Block* end : std::span(blocks_).subspan(1)) {
    end->set_tagged_cells(tagged_indices_, first, max_steps);
  }

  coefficients_ = untagged_;
  kinds_.resize(untagged_kinds_);
  for (const std::size_t cell : tagged_indices_) {
    const TaggedCellList::TaggedCell& tagged = cells.by_cell().at(cell);
    kinds_.push_back(kinds_[before[tagged.number]]);
    coefficients_.add(model_, kinds_.back(), tagged.lumped);
    coefficients_.cell_materials.back() = tagged.driven ? source_marker : probe_marker;
  }
  upload_tables();
  drives_ = Buffer<float>(queue_, slab_->samples().size());
}

void FieldStorage::merge_samples(int steps) {
  if (!halo_) {
    return;
  }
  std::vector<float> samples =
      slab_->samples().download(0, static_cast<std::size_t>(steps) * solver().tagged_cells.row());
  const std::size_t plane_size = model_.grid.index({1, 0, 0});
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const std::size_t cell = tagged_indices_[i / field_components % tagged_indices_.size()];
    samples[i] = subdomain_.owned.has(static_cast<int>(cell / plane_size)) ? samples[i] : 0;
  }
  queue_.ranks().merge(samples);
  slab_->samples().upload(samples);
}

double FieldStorage::gain(int slot) const {
  const std::size_t edge = 3 * (untagged_kinds_ + slot / field_components) + slot % 3;
  if (slot % field_components < 3) {
    return coefficients_.updates[edge].gain;
  }
  return coefficients_.face_updates.empty() ? fields_.courant : coefficients_.face_updates[edge].gain;
}

KindBox FieldStorage::download_stepped_kinds(const Box& nodes) const {
  const Grid& grid = model_.grid;
  const Vec3i counts = nodes.size() + Vec3i{1, 1, 1};
  const std::size_t plane_size = grid.stored() / grid.cells.x;
  const std::size_t box_plane = static_cast<std::size_t>(counts.y) * counts.z;
  KindBox box{.nodes = nodes, .indices = large_vector<std::uint32_t>(counts.x * box_plane)};
  constexpr int planes_at_once = 32;
  std::vector<MaterialIndex> planes(min(planes_at_once, counts.x) * plane_size);
  for (int first = 0; first < counts.x; first += planes_at_once) {
    const int count = min(planes_at_once, counts.x - first);
    const auto plane_of = [&](std::int64_t i) {
      return static_cast<int>(nodes.low.x + first + i) % grid.cells.x;
    };
    for (int i = 0; i < count; ++i) {
      if (subdomain_.owned.has(plane_of(i))) {
        queue_.download(&planes[i * plane_size],
                        slab_->materials().data() + subdomain_.held.local(plane_of(i)) * plane_size,
                        sizeof(MaterialIndex) * plane_size);
      }
    }
    parallel_for(count, 1, [&](std::int64_t i, std::int64_t /*end*/) {
      std::uint32_t* index = &box.indices[(first + i) * box_plane];
      for (int y = nodes.low.y; y <= nodes.high.y && subdomain_.owned.has(plane_of(i)); ++y) {
        const MaterialIndex* row = &planes[i * plane_size + grid.index({0, y % grid.cells.y, 0})];
        for (int z = nodes.low.z; z <= nodes.high.z; ++z) {
          *index++ = row[z == grid.cells.z ? 0 : z];
        }
      }
    });
  }
  queue_.ranks().merge(box.indices);
  keep_used_kinds(kinds_, box);
  return box;
}

KindBox FieldStorage::download_kinds(const Box& nodes) const {
  return folded_
             ? unfolded(download_stepped_kinds(stepped_cover(nodes, model_.folding)), nodes, model_.folding)
             : download_stepped_kinds(nodes);
}

void FieldStorage::set_bloch_phase(Vec3d phase) {
  for (Block* block : blocks_) {
    block->set_bloch_phase(phase.as<float>());
  }
  follow_slab();
}

void FieldStorage::advance(int steps, const Injection& injection) {
  for (Block* block : blocks_) {
    block->set_injection(injection);
  }
  fields_.incident.skip(steps);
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

void FieldStorage::serialize(StateArchive& archive) {
  slab_->serialize(archive);
}

}  // namespace warpglass::fdtd
