#include "compute/fdtd/solver/block.hpp"

#include <algorithm>

#include "compute/core/device/launch.hpp"
#include "compute/fdtd/solver/bloch_walls.hpp"
#include "compute/fdtd/sources/wave_layout.hpp"

namespace warpglass::fdtd {
namespace {

/// Pads an array of the state to a multiple of 128 bytes.
std::size_t padded_floats(std::size_t floats) {
  return divide_rounding_up<std::size_t>(floats, 32) * 32;
}

/// The room for a shift is whole pages, which keeps the skew between components.
std::size_t padded_room(std::size_t floats) {
  return divide_rounding_up<std::size_t>(floats, 1024) * 1024;
}

/// The most dispersive cells in any run of `planes` planes.
std::size_t most_cells_in(int planes, const std::vector<std::size_t>& before_plane) {
  std::size_t most = 0;
  for (int end = 1; end < std::ssize(before_plane); ++end) {
    most = std::max(most, before_plane[end] - before_plane[std::max(0, end - planes)]);
  }
  return most;
}

/// The kind that most cells have, judged from a sample of them.
CommonKind commonest_kind(const MaterialGrid& sampled, const Coefficients& coefficients, bool with_poles) {
  constexpr std::size_t prime_stride = 1009;
  const PoleTables& poles = coefficients.poles;
  std::vector<int> counts(sampled.kinds.size());
  for (std::size_t i = 0; i < sampled.indices.size(); i += prime_stride) {
    counts[sampled.indices[i]] += !with_poles || poles.dispersive[sampled.indices[i]] != 0 ? 1 : 0;
  }
  const std::ptrdiff_t index = std::ranges::max_element(counts) - counts.begin();
  const std::ptrdiff_t relaxations = std::ptrdiff_t{3} * poles.relaxation_count;
  CommonKind kind{.quad = static_cast<std::uint64_t>(index) * 0x0001'0001'0001'0001U};
  std::copy_n(coefficients.updates.begin() + 3 * index, 3, kind.updates.begin());
  if (!coefficients.face_updates.empty()) {
    std::copy_n(coefficients.face_updates.begin() + 3 * index, 3, kind.face_updates.begin());
  }
  if (poles.relaxation_count <= CommonKind::max_poles) {
    std::copy_n(poles.relaxations.begin() + relaxations * index, relaxations, kind.relaxations.begin());
  }
  return kind;
}

}  // namespace

Block::Block(const FieldModel& model, Queue& queue, const MaterialGrid& sampled,
             const Coefficients& coefficients, const std::array<PmlGrading, 3>& gradings,
             const StorageOptions& options)
    : model_(model),
      queue_(queue),
      planes_(sampled.planes),
      has_bloch_walls_(needs_bloch_walls(model)),
      materials_(queue, sampled.indices) {
  const Grid grid = planes_.cut(model.grid);
  fields_ = {.grid = grid,
             .courant = static_cast<float>(light_speed * grid.time_step / grid.cell),
             .materials = materials_.data()};
  pole_layouts_ = {lay_out_poles(sampled, coefficients.poles, solver_.poles),
                   lay_out_poles(sampled, coefficients.face_poles, solver_.face_poles)};
  for (AnisotropicCoupling& coupling : std::span(couplings_).first(has_bloch_walls_ ? 2 : 1)) {
    coupling = AnisotropicCoupling(model, sampled, solver_.poles.states(), queue);
  }
  add_pml(gradings);
  add_spacing(gradings);
  add_state(choose_method(options));
  if (solver_.method == GpuMethod::tiles) {
    solver_.commonest = commonest_kind(sampled, coefficients, false);
    solver_.commonest_dispersive = commonest_kind(sampled, coefficients, true);
  }
}

Block::PoleLayout Block::lay_out_poles(const MaterialGrid& sampled, const PoleTables& tables, Poles& poles) {
  poles.relaxation_count = tables.relaxation_count;
  poles.resonance_count = tables.resonance_count;
  if (poles.states() == 0) {
    return {};
  }
  PoleLayout layout;
  const int pitch = model_.grid.pitch;
  std::vector<PoleRow> rows(sampled.indices.size() / pitch);
  parallel_for(std::ssize(rows), 256, [&](std::int64_t begin, std::int64_t end) {
    const auto has_poles = [&](MaterialIndex index) { return tables.dispersive[index] != 0; };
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
  const std::size_t rows_in_plane = rows.size() / fields_.grid.cells.x;
  for (PoleRow& row : rows) {
    if ((&row - rows.data()) % rows_in_plane == 0) {
      layout.before_plane.push_back(poles.cells);
    }
    row.first_vector = static_cast<std::uint32_t>(poles.cells / cells_per_vector);
    poles.cells += row.end - row.first;
  }
  layout.before_plane.push_back(poles.cells);
  layout.rows = Buffer<PoleRow>(queue_, rows);
  poles.rows = layout.rows.data();
  return layout;
}

/// A difference across a ghost cell counts for nothing, so no field enters it.
void Block::add_spacing(const std::array<PmlGrading, 3>& gradings) {
  const Grid& grid = fields_.grid;
  const Spacing spacing = model_.lines.spacing();
  const bool has_kappa =
      model_.pml_stretch && model_.pml_stretch->kappa.at(0) * model_.pml_stretch->kappa.at(1) != 1;
  for (int axis = 0; axis < 3 && (!model_.lines.is_cubic() || has_kappa); ++axis) {
    std::vector<float> spans;
    std::array<std::vector<float>, 2> scales;
    for (int half_cell = 0; half_cell < 2 * grid.cells[axis]; ++half_cell) {
      const int node = axis == 0 ? planes_.global(half_cell / 2) : half_cell / 2;
      const int half = half_cell % 2;
      const auto kappa = static_cast<float>(gradings.at(axis).kappa(model_.grid, axis, node + 0.5 * half));
      spans.push_back(spacing.span(axis, 2 * node + half));
      scales.at(half).push_back(
          half == 1 && model_.folding.is_ghost(axis, node) ? 0 : 1 / (kappa * spans.back()));
    }
    if (!model_.lines.is_cubic()) {
      fields_.spacing.spans.at(axis) = profiles_.emplace_back(queue_, spans).data();
    }
    for (int of_h = 0; of_h < 2; ++of_h) {
      scales.at(of_h).resize(max(grid.cells[axis], grid.pitch));
      (of_h == 0 ? solver_.pml_of_e : solver_.pml_of_h).at(grid.slot(axis)).scale =
          profiles_.emplace_back(queue_, scales.at(of_h)).data();
    }
  }
}

int Block::choose_method(const StorageOptions& options) {
  if constexpr (built_with_cuda) {
    if (!queue_.on_gpu() || !couplings_[0].empty() || has_bloch_walls_ ||
        options.method == GpuMethod::passes) {
      return 0;
    }
    const Grid grid = fields_.grid.as_stored();
    if (options.method != GpuMethod::tiles && fits_on_chip(grid)) {
      solver_.method = GpuMethod::resident;
      mailboxes_ = Buffer<char>(queue_, mailbox_bytes());
      return 0;
    }

    GpuLimits limits = gpu_limits();
    limits.shared_bytes =
        min(limits.shared_bytes, options.max_shared_bytes > 0 ? options.max_shared_bytes : 1 << 30);
    const bool wraps = model_.grid.periodic.x && !planes_.is_part();
    const bool has_waves = std::ranges::count(model_.sources, Source::Kind::plane_wave, &Source::kind) > 0;
    const auto plans = plan_sweeps(
        {grid, wraps, planes_.is_part() ? 2 : max_tile_steps, solver_.poles.states(), has_waves}, limits);
    if (!plans || (options.method != GpuMethod::tiles && !tiles_pay(grid, plans->front(), limits))) {
      return 0;
    }
    solver_.tile_plans = *plans;
    const int shift_planes = max(plans->front().shift_planes, plans->back().shift_planes);
    constexpr double reserve_bytes = 5e8;
    const std::size_t scratch_floats =
        solver_.scratch_quads() * max(plans->front().scratch_floats(), plans->back().scratch_floats());
    double needed = options.other_bytes + reserve_bytes + static_cast<double>(sizeof(float) * scratch_floats);
    for (const ArrayGroup& group : array_groups(shift_planes)) {
      needed += static_cast<double>(sizeof(float) * group.count * group.room);
    }
    if (needed < free_gpu_memory()) {
      solver_.method = GpuMethod::tiles;
      mailboxes_ =
          Buffer<char>(queue_, sizeof(unsigned) * (1 + max(plans->front().blocks(), plans->back().blocks())));
      scratch_ = Buffer<float>(queue_, scratch_floats);
      solver_.scratch = scratch_.data();
      return shift_planes;
    }
  }
  return 0;
}

void Block::add_pml(const std::array<PmlGrading, 3>& gradings) {
  const Vec3i axes = model_.grid.to_slots(Vec3i{0, 1, 2});
  for (int which = 0; which < field_components; ++which) {
    const int slot = which % 3;
    PmlProfile profile =
        pml_profile(model_.grid.as_stored(), slot, which < 3 ? 0 : 0.5, gradings.at(axes[slot]));
    PmlLayers& layers = (which < 3 ? solver_.pml_of_e : solver_.pml_of_h).at(slot);
    layers = pml_shape(fields_.grid.as_stored(), slot, queue_.on_gpu() ? cells_per_thread : cells_per_vector);
    if (axes[slot] == 0 && planes_.is_part()) {
      trim_pml(layers, profile, slot);
    }
    layers.decay = profiles_.emplace_back(queue_, profile.decay).data();
    layers.weight = profiles_.emplace_back(queue_, profile.weight).data();
  }
}

/// The order is that of a checkpoint. The ψ arrays are small, so they move clear of themselves. The poles'
/// rows do not line up from plane to plane, so they move by one march more than the fields, past all that any
/// running block reads.
std::vector<Block::ArrayGroup> Block::array_groups(int shift_planes) {
  const Grid& grid = fields_.grid;
  const bool moves = shift_planes > 0;
  std::vector<ArrayGroup> groups{{&solver_.fields.values, &solver_.shift, &fields_.component_stride,
                                  field_components, component_stride(grid),
                                  grid.index({shift_planes, 0, 0})}};
  for (int of_h = 0; of_h < 2; ++of_h) {
    Poles& poles = of_h == 0 ? solver_.poles : solver_.face_poles;
    const int planes =
        moves ? shift_planes + max(solver_.tile_plans[0].planes, solver_.tile_plans[1].planes) : 0;
    groups.push_back({&poles.memory, &poles.shift, &poles.stride, std::size_t{3} * poles.states(),
                      poles.cells, most_cells_in(planes, pole_layouts_.at(of_h).before_plane)});
  }
  for (int which = 0; which < field_components; ++which) {
    PmlLayers& layers = (which < 3 ? solver_.pml_of_e : solver_.pml_of_h).at(which % 3);
    groups.push_back({&layers.memory, &layers.shift, nullptr, 1, 2 * layers.volume(),
                      moves ? padded_floats(2 * layers.volume()) : 0});
  }
  return groups;
}

void Block::add_state(int shift_planes) {
  const std::vector<ArrayGroup> groups = array_groups(shift_planes);
  const auto stride_of = [](const ArrayGroup& group) { return group.floats + padded_room(group.room); };
  std::size_t floats = 0;
  for (const ArrayGroup& group : groups) {
    floats += padded_floats(group.count * stride_of(group));
  }

  // After a wall, a tile's output starts half way through a 32-byte sector, unless the rows are offset too.
  const std::size_t skew = shift_planes > 0 && !fields_.grid.as_stored().periodic.z ? cells_per_thread : 0;
  state_ = Buffer<float>(queue_, (has_bloch_walls_ ? 2 : 1) * floats + skew);
  fields_.bloch.imaginary = has_bloch_walls_ ? static_cast<std::ptrdiff_t>(floats) : 0;
  float* next = state_.data() + skew;
  for (const ArrayGroup& group : groups) {
    *group.start =
        std::exchange(next, next + padded_floats(group.count * stride_of(group))) + padded_room(group.room);
    *group.shift = -static_cast<std::ptrdiff_t>(group.room);
    if (group.stride != nullptr) {
      *group.stride = stride_of(group);
    }
  }
  fields_.values = solver_.fields.values;
  solver_.mailboxes = mailboxes_.data();
}

void Block::point_at_other_position() {
  solver_.follow_sweep();
  fields_.values = solver_.fields.values;
}

/// Trims the PML's arrays: the longest run of planes outside it gets no memory, and other planes outside it
/// get a zero profile.
void Block::trim_pml(PmlLayers& layers, PmlProfile& profile, int slot) const {
  const PmlLayers whole = pml_shape(model_.grid, 0);
  PmlProfile part;
  layers.low_end = layers.high_start = planes_.count;
  for (int plane = 0, run_start = 0; plane < planes_.count; ++plane) {
    const int x = planes_.global(plane);
    part.decay.push_back(profile.decay[x]);
    part.weight.push_back(profile.weight[x]);
    run_start = whole.hold(x) ? plane + 1 : run_start;
    if (plane + 1 - run_start > layers.high_start - layers.low_end) {
      layers.low_end = run_start;
      layers.high_start = plane + 1;
    }
  }
  layers.sides[slot] = planes_.count - (layers.high_start - layers.low_end);
  profile = std::move(part);
}

void Block::use_tables(const Solver& tables) {
  fields_.updates = tables.fields.updates;
  fields_.face_updates = tables.fields.face_updates;
  fields_.permittivities = tables.fields.permittivities;
  fields_.inertias = tables.fields.inertias;
  fields_.permeabilities = tables.fields.permeabilities;
  fields_.cell_materials = tables.fields.cell_materials;
  for (Poles Solver::* const member : {&Solver::poles, &Solver::face_poles}) {
    (solver_.*member).relaxations = (tables.*member).relaxations;
    (solver_.*member).resonances = (tables.*member).resonances;
    (solver_.*member).dispersive = (tables.*member).dispersive;
  }
  solver_.fields = fields_;
  solver_.fields.grid = fields_.grid.as_stored();
}

std::vector<MaterialIndex> Block::set_tagged_cells(std::vector<std::size_t> cells, int first, int max_steps) {
  const auto swap_tags = [&] {
    launch(queue_, {"sources", 1.0 * sizeof(std::size_t) * tagged_indices_.count()},
           {tagged_indices_.count()},
           SwapTags{materials_.data(), tagged_indices_.data(), swapped_tags_.data()});
  };
  swap_tags();
  const std::size_t plane_size = model_.grid.index({1, 0, 0});
  std::vector<MaterialIndex> tags(cells.size());
  for (std::size_t tag = 0; tag < cells.size(); ++tag) {
    std::size_t& cell = cells[tag];
    const auto x = static_cast<int>(cell / plane_size);
    cell = planes_.has(x) ? planes_.local(x) * plane_size + cell % plane_size : elsewhere;
    tags[tag] = static_cast<MaterialIndex>(cell != elsewhere ? first + tag : 0);
  }
  tagged_indices_.assign(queue_, cells);
  swapped_tags_.assign(queue_, tags);
  swap_tags();
  solver_.tagged_cells = cells.empty() ? TaggedCells{} : TaggedCells{first, tagged_indices_.count()};
  samples_.resize(queue_, static_cast<std::size_t>(max_steps) * solver_.tagged_cells.row());
  return swapped_tags_.download();
}

void Block::set_injection(const Injection& injection) {
  solver_.injection = injection;
  solver_.injection.planes.at(model_.grid.slot(0)) = planes_;
}

void Block::advance(int steps, const float* drives, int row) {
  const std::ptrdiff_t skipped = static_cast<std::ptrdiff_t>(row) * solver_.tagged_cells.row();
  solver_.tagged_cells.drives = drives + skipped;
  solver_.tagged_cells.samples = samples_.data() + skipped;
  if (couplings_[0].empty() && !has_bloch_walls_) {
    advance_fields(queue_, solver_, steps);
    fields_.values = solver_.fields.values;
    return;
  }
  for (int step = 0; step < steps; ++step) {
    step_with_corrections();
  }
}

void Block::step_with_corrections() {
  float* const samples = solver_.tagged_cells.samples;
  Solver imaginary = solver_;
  if (has_bloch_walls_) {
    shift_across_walls(false);
    imaginary.move_state(fields_.bloch.imaginary);
    imaginary.injection.turn_quarter();
    advance_fields(queue_, imaginary, 1);  // first, so that the real part's samples replace its own
  }
  advance_fields(queue_, solver_, 1);
  shift_across_walls(true);

  Fields part = fields_;
  for (const Solver* solver : {&solver_, &imaginary}) {
    const AnisotropicCoupling& coupling = couplings_.at(solver == &solver_ ? 0 : 1);
    part.values = solver->fields.values;
    if (!coupling.empty()) {
      coupling.correct(queue_, part, solver->poles);
    }
  }
  launch(queue_, sampling("monitors", 3.0 * tagged_indices_.count()), {tagged_indices_.count()},
         ResampleTaggedCells{fields_, tagged_indices_.data(), samples});
  shift_across_walls(false);
}

void Block::shift_across_walls(bool electric) {
  const Vec3i cells = fields_.grid.cells;
  for (int axis = 0; axis < 3; ++axis) {
    const int last = model_.grid.cells[axis] - 1;
    if (fields_.bloch.phase[axis] != 0 && (axis != 0 || planes_.has(last))) {
      const Extent extent{cells[next_axis(axis)], cells[last_axis(axis)], 16384};
      launch(queue_, sampling("walls", 4 * static_cast<double>(extent.count())), extent,
             ShiftAcrossWall{fields_, axis, axis == 0 ? planes_.local(last) : last, electric});
    }
  }
}

void Block::clear() {
  state_.zero();
  for (AnisotropicCoupling& coupling : couplings_) {
    coupling.state().zero();
  }
}

void Block::serialize(StateArchive& archive) {
  for (int part = 0; part < (has_bloch_walls_ ? 2 : 1); ++part) {
    for (const ArrayGroup& group : array_groups(0)) {
      for (std::size_t i = 0; i < group.count; ++i) {
        archive.device_bytes(*group.start + part * fields_.bloch.imaginary + (i > 0 ? i * *group.stride : 0),
                             sizeof(float) * group.floats);
      }
      std::vector<float> padding(padded_floats(group.count * group.floats) - group.count * group.floats);
      archive.host_bytes(padding.data(), sizeof(float) * padding.size());
    }
  }
  for (AnisotropicCoupling& coupling : couplings_) {
    archive.buffer(coupling.state());
  }
}

void Block::remove_stretch() {
  const auto divide = [this](float* start, std::size_t count, double factor) {
    if (factor != 1 && count > 0) {
      std::vector<float> values(count);
      queue_.download(values.data(), start, count * sizeof(float));
      std::ranges::transform(values, values.begin(),
                             [&](float value) { return static_cast<float>(value / factor); });
      queue_.upload(start, values.data(), count * sizeof(float));
    }
  };
  const Vec3d stretch = model_.grid.to_slots(model_.lines.sides({}) / model_.grid.cell);
  for (int which = 0; which < field_components; ++which) {
    const int slot = which % 3;
    const PmlLayers& layers = (which < 3 ? solver_.pml_of_e : solver_.pml_of_h).at(slot);
    divide(fields_.values + which * fields_.component_stride, fields_.grid.stored(), stretch[slot]);
    divide(layers.memory, layers.volume(), stretch[slot] * stretch[next_axis(slot)]);
    divide(layers.memory + layers.volume(), layers.volume(), stretch[slot] * stretch[last_axis(slot)]);
    const Poles& poles = solver_.poles;
    for (int state = 0; which < 3 && state < poles.states(); ++state) {
      divide(poles.memory + (slot * poles.states() + state) * poles.stride, poles.cells,
             stretch[next_axis(slot)] * stretch[last_axis(slot)]);
    }
  }
}

std::vector<std::span<float>> Block::state_of(int x) const {
  const int plane = planes_.local(x);
  std::vector<std::span<float>> spans;
  const auto add = [&](float* start, int arrays, std::size_t stride, std::size_t floats) {
    for (int i = 0; i < arrays && floats > 0; ++i) {
      spans.emplace_back(start + i * stride, floats);
    }
  };
  const Grid& grid = fields_.grid;
  add(fields_.values + grid.index({plane, 0, 0}), field_components, fields_.component_stride,
      grid.index({1, 0, 0}));

  const int across = grid.slot(0);
  for (int which = 0; which < field_components; ++which) {
    const int slot = which % 3;
    const PmlLayers& layers = (which < 3 ? solver_.pml_of_e : solver_.pml_of_h).at(slot);
    if (layers.volume() > 0 && (slot != across || pml_shape(model_.grid, 0).hold(x))) {
      add(layers.memory + layers.index(plane * unit_vector<int>(across), slot), 2, layers.volume(),
          layers.volume() / layers.sides[across]);
    }
  }
  for (const Poles* poles : {&solver_.poles, &solver_.face_poles}) {
    const std::vector<std::size_t>& before = pole_layouts_.at(poles == &solver_.poles ? 0 : 1).before_plane;
    if (poles->rows != nullptr) {
      add(poles->memory + before[plane], 3 * poles->states(), poles->stride,
          before[plane + 1] - before[plane]);
    }
  }
  for (std::size_t i = 0, count = has_bloch_walls_ ? spans.size() : 0; i < count; ++i) {
    spans.emplace_back(spans[i].data() + fields_.bloch.imaginary, spans[i].size());
  }
  const Box coupled = AnisotropicCoupling::bounds(model_);
  for (const AnisotropicCoupling& coupling : couplings_) {
    if (const CoupledNodes& nodes = coupling.nodes();
        !coupling.empty() && x >= coupled.low.x && x < coupled.high.x) {
      add(nodes.memory + nodes.index({plane, nodes.low.y, nodes.low.z}), 3 * (2 + solver_.poles.states()),
          nodes.volume(), nodes.volume() / nodes.counts.x);
    }
  }
  return spans;
}

}  // namespace warpglass::fdtd
