#include "compute/fdtd/grading.hpp"

#include <algorithm>
#include <numeric>

namespace warpglass::fdtd {
namespace {

/// How many of one plane's cells each material fills, among those that a rank owns.
std::vector<std::int64_t> count_fillings(const Model& model, const MaterialGrid& sampled, const Planes& owned,
                                         int axis, int plane) {
  const Grid& grid = model.grid;
  const int b = next_axis(axis);
  const int c = last_axis(axis);
  std::vector<std::int64_t> counts(model.materials.size());
  Vec3i node = plane * unit_vector<int>(axis);
  for (node[b] = 0; node[b] < grid.cells[b]; ++node[b]) {
    for (node[c] = 0; node[c] < grid.cells[c]; ++node[c]) {
      if (owned.has(node.x)) {
        ++counts[sampled.kinds[sampled.indices[grid.index(sampled.planes.local(node))]].filling];
      }
    }
  }
  return counts;
}

/// Whole counts give the same mean however the grid is divided.
double root_of_mean(const std::vector<double>& values, std::vector<std::int64_t> counts, Ranks& ranks) {
  const std::vector<std::int64_t> of_all = ranks.joined(counts);
  std::fill(counts.begin(), counts.end(), 0);
  for (std::size_t i = 0; i < of_all.size(); ++i) {
    counts[i % counts.size()] += of_all[i];
  }
  return std::sqrt(std::inner_product(counts.begin(), counts.end(), values.begin(), 0.0) /
                   std::accumulate(counts.begin(), counts.end(), 0.0));
}

}  // namespace

std::array<Grading, 3> choose_gradings(const Model& model, const MaterialGrid& sampled, const Planes& owned,
                                       Ranks& ranks) {
  const Grid& grid = model.grid;
  const double frequency = model.middle_frequency();
  std::vector<double> squared_indices;
  squared_indices.reserve(model.materials.size());
  for (const Material& material : model.materials) {
    const double above_poles = material.permittivity.diagonal.x;
    const double permittivity = model.like_gprmax()
                                    ? above_poles
                                    : std::max(above_poles, material.permittivity_at(0, frequency).real());
    squared_indices.push_back(permittivity * material.permeability.x);
  }

  std::array<Grading, 3> gradings;
  for (int axis = 0; axis < 3; ++axis) {
    Grading& grading = gradings.at(axis);
    const auto index_in = [&](int plane) {
      return root_of_mean(squared_indices, count_fillings(model, sampled, owned, axis, plane), ranks);
    };
    grading.index = {index_in(0), index_in(grid.cells[axis] - 1)};
    if (model.like_gprmax()) {
      grading.order = 4;
      continue;
    }
    // The shift lies well below the band. A fading wave needs the same loss at all its frequencies.
    const auto fades = [&](const Source& source) { return fades_along(model, source, axis); };
    const double share = std::any_of(model.sources.begin(), model.sources.end(), fades) ? 0.002 : 0.2;
    grading.shift_frequency = share * std::max(model.band()[0], 0.05 * model.band()[1]);
  }
  return gradings;
}

bool fades_along(const Model& model, const Source& wave, int axis) {
  return wave.direction[axis] != 0 &&
         std::any_of(model.objects.begin(), model.objects.end(), [&](const Object& object) {
           return model.reaches_layers(object, axis, wave.direction[axis] > 0);
         });
}

std::vector<float> fading(const Model& model, const Source& wave, int axis, const Grading& grading) {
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
