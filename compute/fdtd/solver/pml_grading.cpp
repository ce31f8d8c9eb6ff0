#include "compute/fdtd/solver/pml_grading.hpp"

#include <algorithm>
#include <numeric>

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
    grading.index = {index_in(low), index_in(high)};
    if (model.like_gprmax()) {
      grading.order = 4;
      continue;
    }
    // The CFS lies well below the band. An incident wave that decays in the PML needs equal loss at all
    // frequencies.
    const auto fades = [&](const Source& source) { return fades_along(model, source, axis); };
    const double share = std::any_of(model.sources.begin(), model.sources.end(), fades) ? 0.002 : 0.2;
    grading.shift_frequency = share * std::max(model.band()[0], 0.05 * model.band()[1]);
  }
  return gradings;
}

bool fades_along(const FieldModel& model, const Source& wave, int axis) {
  return wave.direction[axis] != 0 &&
         std::any_of(model.objects.begin(), model.objects.end(), [&](const Object& object) {
           return model.reaches_pml(object, axis, wave.direction[axis] > 0);
         });
}

std::vector<float> fading(const FieldModel& model, const Source& wave, int axis, const PmlGrading& grading) {
  const Grid& grid = model.grid;
  const int last = 2 * grid.cells[axis];
  std::vector<float> left(last + 2 * cells_per_vector, 1);  // the rows' padding reads it too
  if (!fades_along(model, wave, axis)) {
    return left;
  }
  const bool upward = wave.direction[axis] > 0;
  const double steps_in_half_cell =
      0.5 * grid.cell * std::abs(wave.direction[axis]) / (model.wave_speed() * grid.time_step);
  const int first = 2 * (upward ? model.interior().high : model.interior().low)[axis];
  const int way = upward ? 1 : -1;
  double exponent = 0;
  for (int i = first; i != (upward ? last : 0); i += way) {
    exponent += steps_in_half_cell * grading.loss(grid, axis, 0.5 * i + 0.25 * way);
    left[i + way] = static_cast<float>(std::exp(-exponent));
  }
  return left;
}

}  // namespace warpglass::fdtd
