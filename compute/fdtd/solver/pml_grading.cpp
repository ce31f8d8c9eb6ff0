#include "compute/fdtd/solver/pml_grading.hpp"

#include <algorithm>
#include <numeric>

#include "compute/fdtd/sources/wave_layout.hpp"

namespace warpglass::fdtd {
namespace {

/// Counts the cells of each material in one plane, among the cells that this rank owns.
std::vector<std::int64_t> count_cell_materials(const FieldModel& model, const MaterialGrid& sampled,
                                               const PlaneRange& owned, int axis, int plane) {
  const Grid& grid = model.grid;
  const int b = next_axis(axis);
  const int c = last_axis(axis);
  std::vector<std::int64_t> counts(model.materials.size());
  Vec3i node = plane * unit_vector<int>(axis);
  for (node[b] = 0; node[b] < grid.cells[b]; ++node[b]) {
    for (node[c] = 0; node[c] < grid.cells[c]; ++node[c]) {
      if (owned.has(node.x)) {
        ++counts[sampled.kinds[sampled.indices[grid.index(sampled.planes.local(node))]].cell_material];
      }
    }
  }
  return counts;
}

/// Integer counts give the same means however the grid is divided among ranks.
std::vector<std::int64_t> summed_over(Ranks& ranks, std::vector<std::int64_t> counts) {
  const std::vector<std::int64_t> of_all = ranks.joined(counts);
  std::fill(counts.begin(), counts.end(), 0);
  for (std::size_t i = 0; i < of_all.size(); ++i) {
    counts[i % counts.size()] += of_all[i];
  }
  return counts;
}

/// The refractive index of a mixture. gprMax averages permittivity and permeability separately.
double mean_index(const FieldModel& model, const std::vector<std::int64_t>& counts) {
  const auto mean = [&](const auto& of_material) {
    return std::inner_product(
               counts.begin(), counts.end(), model.materials.begin(), 0.0, std::plus(),
               [&](double count, const Material& material) { return count * of_material(material); }) /
           std::accumulate(counts.begin(), counts.end(), 0.0);
  };
  if (model.like_gprmax()) {
    return std::sqrt(mean([](const Material& material) { return material.permittivity.diagonal.x; }) *
                     mean([](const Material& material) { return material.permeability.x; }));
  }
  const double frequency = model.middle_frequency();
  return std::sqrt(mean([&](const Material& material) {
    return std::max(material.permittivity.diagonal.x, material.permittivity_at(0, frequency).real()) *
           material.permeability.x;
  }));
}

/// The planes of cells whose material the low and the high PML are matched to. Ours are at the walls.
/// gprMax's are at the PML's interfaces, which before its version 4 held only for the high one.
std::array<int, 2> matched_planes(const FieldModel& model, int axis) {
  const int last = model.grid.cells[axis] - 1;
  const Box interior = model.interior();
  return {model.convention == Convention::gprmax_4 ? std::max(interior.low[axis] - 1, 0) : 0,
          model.like_gprmax() ? std::min(interior.high[axis], last) : last};
}

}  // namespace

std::array<PmlGrading, 3> choose_gradings(const FieldModel& model, const MaterialGrid& sampled,
                                          const PlaneRange& owned, Ranks& ranks) {
  std::array<PmlGrading, 3> gradings;
  for (int axis = 0; axis < 3; ++axis) {
    PmlGrading& grading = gradings.at(axis);
    const auto index_in = [&](int plane) {
      return mean_index(model, summed_over(ranks, count_cell_materials(model, sampled, owned, axis, plane)));
    };
    const auto [low, high] = matched_planes(model, axis);
    const Axis& lines = model.lines[axis];
    grading.optical_cell = {index_in(low) * lines.width(0), index_in(high) * lines.width(lines.cells() - 1)};
    if (model.pml_stretch || model.like_gprmax()) {
      grading.stretch = model.pml_stretch;
      grading.order = model.pml_stretch ? model.pml_stretch->sigma.order : 4;
      continue;
    }
    // Between Bloch walls the wave meets the PML at its own angle, and decays by the cosine of that.
    if (needs_bloch_walls(model)) {
      for (double& cell : grading.optical_cell) {
        cell *= std::max(std::abs(model.reference()->direction[axis]), 0.1);
      }
    }
    // The CFS lies well below the band.
    grading.shift_frequency = 0.2 * std::max(model.band[0], 0.05 * model.band[1]);
  }
  return gradings;
}

}  // namespace warpglass::fdtd
