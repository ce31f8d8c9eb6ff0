#include "compute/fdtd/sources/boundary_terms.hpp"

#include "compute/core/device/launch.hpp"

namespace warpglass::fdtd {
namespace {

/// Along each storage axis, the terms that a face needs: one where they are all the same.
Vec3i terms_on_face(const Grid& grid, const PlaneWave& wave, int slot) {
  const Vec3i axes = grid.to_slots(Vec3i{0, 1, 2});
  Vec3i counts = grid.to_slots(grid.cells);
  for (int other = 0; other < 2; ++other) {
    const bool varies = wave.delays.at(axes[other]) != nullptr || axes[other] == wave.axis;
    counts[other] = other != slot && varies ? counts[other] : 1;
  }
  counts.z = slot == 2 ? 1 : grid.pitch;
  return counts;
}

/// `at` is in half cells. E's update takes H from half a time step later.
TermSource source_of(const TabulatedWave& wave, const PlaneWave& whole, int component, Vec3i at, int side) {
  return {wave.delay_at(at) - (component >= 3 ? whole.half_step : 0),
          whole.background.first_rows.at(component) + at[whole.axis] / 2, side == 0 ? -1.0F : 1.0F};
}

}  // namespace

double BoundaryTerms::bytes(const FieldModel& model, const Source& source) {
  const Vec3d sides = model.grid.cells.as<double>();
  const bool is_normal = max_component(absolute(source.direction)) == 1;
  const double terms =
      8 * (is_normal ? model.grid.pitch * 2.0 + sides.x + sides.y : dot(sides, {sides.y, sides.z, sides.x}));
  return max_term_bytes + terms * (sizeof(TermSource) + sizeof(float) * fewest_steps_on_cpu);
}

BoundaryTerms::BoundaryTerms(const FieldModel& model, const TabulatedWave& wave, Queue& queue)
    : queue_(queue) {
  const Grid& grid = model.grid;
  boundary_.low = grid.to_slots(wave.at(0, 0).low);
  boundary_.high = grid.to_slots(wave.at(0, 0).high);
  std::vector<TermSource> sources(cells_per_vector);  // the zeros
  for (int slot = 0; slot < 3; ++slot) {
    add_face(grid, wave, slot, sources);
  }
  sources.resize(divide_rounding_up<std::size_t>(sources.size(), cells_per_vector) * cells_per_vector);
  sources_ = Buffer<TermSource>(queue, sources);
  boundary_.terms_in_step = sources_.count();

  capacity_ = steps_of_terms(sources_.count(), queue);
  boundary_.imaginary = needs_bloch_walls(model) ? std::ptrdiff_t{capacity_} * sources_.count() : 0;
  terms_ = Buffer<float>(queue, capacity_ * sources.size() + boundary_.imaginary);
  boundary_.terms = terms_.data();
}

void BoundaryTerms::add_face(const Grid& grid, const TabulatedWave& wave, int slot,
                             std::vector<TermSource>& sources) {
  const PlaneWave whole = wave.at(0, 0);
  const Vec3i axes = grid.to_slots(Vec3i{0, 1, 2});
  const int along = axes[slot];
  const Vec3i counts = terms_on_face(grid, whole, slot);

  // The tiled kernel marches along x, so a face across z has that axis fastest.
  FacePair& pair = boundary_.faces[slot];
  pair.strides[0] = counts.x > 1 ? counts.z : 0;
  pair.strides[1] = counts.y > 1 ? counts.z * counts.x : 0;
  for (int index = 0; index < 8; ++index) {
    const bool electric = index / 4 == 1;
    const int side = index / 2 % 2;
    const int component = (electric ? 3 : 0) + axes[index % 2 == 0 ? next_axis(slot) : last_axis(slot)];
    const int plane = side == 0 ? whole.low[along] : whole.high[along];
    int& first = pair.first[index / 4][side][index % 2] = -1;
    if (whole.background.first_rows.at(component) < 0 || plane < 0 || plane > grid.cells[along]) {
      continue;
    }
    first = static_cast<int>(sources.size());
    const int plane_in_half_cells = 2 * plane + (electric ? 2 * side - 1 : 0);
    for (int i = 0; i < counts.x * counts.y * counts.z; ++i) {
      Vec3i node;
      node[axes.z] = i % counts.z;
      node[axes.x] = i / counts.z % counts.x;
      node[axes.y] = i / counts.z / counts.x;
      Vec3i at = half_cells(component, node);
      at[along] = plane_in_half_cells;
      const bool has_term =
          slot == 2 || (node[axes.z] < grid.cells[axes.z] && whole.is_inside(axes.z, at[axes.z]));
      sources.push_back(has_term ? source_of(wave, whole, component, at, side) : TermSource{});
    }
  }
}

WaveBoundary BoundaryTerms::compute(const PlaneWave& wave, int steps) {
  const double terms = 1.0 * sources_.count() * steps;
  for (int part = 0; part < (boundary_.imaginary != 0 ? 2 : 1); ++part) {
    launch(queue_,
           {"sources", 1.0 * sizeof(TermSource) * sources_.count() + sizeof(float) * terms, 14 * terms},
           {sources_.count(), divide_rounding_up(steps, ComputeBoundaryTerms::steps_at_once)},
           ComputeBoundaryTerms{wave.background, sources_.data(), sources_.count(), steps,
                                wave.now - part * wave.quarter_period, 2 * wave.half_step,
                                terms_.data() + part * boundary_.imaginary});
  }
  return boundary_;
}

}  // namespace warpglass::fdtd
