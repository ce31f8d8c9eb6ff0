#include "compute/fdtd/sources/wave_layout.hpp"

#include <algorithm>

#include "compute/fdtd/sources/incident.hpp"

namespace warpglass::fdtd {
namespace {

constexpr int unbounded = PlaneWave::unbounded;

/// A box that spans the grid across an axis, and that the wave does not start inside.
bool is_layer(const FieldModel& model, const Source& wave, const Object& object, int axis) {
  constexpr double rounding = 1e-6;
  const auto spans = [&](int across) {
    return object.bounds.low[across] < rounding &&
           object.bounds.high[across] > model.grid.cells[across] - rounding;
  };
  return object.has_flat_faces() && !model.materials[object.material].is_coupled() &&
         !model.grid.periodic[axis] && spans(next_axis(axis)) && spans(last_axis(axis)) &&
         !model.reaches_pml(object, axis, wave.direction[axis] < 0);
}

int exit_layers(const Grid& grid, const Source& wave, int axis) {
  return (wave.direction[axis] > 0 ? grid.high_layers() : grid.layers)[axis];
}

int principal_axis(const FieldModel& model, const Source& wave) {
  const auto merit = [&](int axis) {
    const auto is_across = [&](const Object& object) { return is_layer(model, wave, object, axis); };
    if (wave.direction[axis] == 0 || model.grid.periodic[axis]) {
      return std::abs(wave.direction[axis]) - 1;
    }
    const bool reflects =
        std::ranges::any_of(model.objects, is_across) || exit_layers(model.grid, wave, axis) == 0;
    return std::abs(wave.direction[axis]) + (reflects ? 1 : 0);
  };
  return merit(2) >= max(merit(0), merit(1)) ? 2 : (merit(1) >= merit(0) ? 1 : 0);
}

bool has_only_layers(const FieldModel& model, const Source& wave) {
  const int axis = principal_axis(model, wave);
  return !model.grid.periodic[axis] && std::ranges::all_of(model.objects, [&](const Object& object) {
    return is_layer(model, wave, object, axis);
  }) && std::ranges::count(model.sources, Source::Kind::port, &Source::kind) == 0;
}

}  // namespace

bool needs_bloch_walls(const FieldModel& model) {
  const Source* wave = model.reference();
  return std::ranges::count_if(model.sources, [](const Source& each) { return each.amplitude != 0; }) == 1 &&
         model.is_slanted(*wave) && !model.grid.periodic[principal_axis(model, *wave)] &&
         !has_only_layers(model, *wave);
}

Vec3d bloch_phase(const FieldModel& model, double frequency) {
  return 2 * pi * frequency / model.wave_speed() * model.reference()->direction *
         model.grid.periodic.as<double>() * model.region().size();
}

WaveLayout::WaveLayout(const FieldModel& model, const Source& wave)
    : axis(principal_axis(model, wave)), is_upward(wave.direction[axis] > 0) {
  const Grid& grid = model.grid;
  const bool has_bloch_walls = needs_bloch_walls(model);
  const bool is_all_background = model.is_slanted(wave) && has_only_layers(model, wave);
  bool has_sides = false;
  for (int along = 0; along < 3; ++along) {
    // A wave that runs along a wall fills the PML before it. The wall itself is invisible to a normal E.
    const bool runs_along = wave.direction[along] == 0;
    const bool passes = grid.periodic[along] ? runs_along || has_bloch_walls
                                             : runs_along && std::abs(wave.polarization[along]) > 1 - 1e-9;
    low[along] = passes ? -unbounded : max(runs_along ? 0 : grid.layers[along], 1);
    high[along] = passes ? unbounded : grid.cells[along] - max(runs_along ? 0 : grid.high_layers()[along], 1);
    has_sides |= along != axis && !passes;

    const int pml = along == axis && !grid.periodic[along]
                        ? (is_upward ? grid.layers : grid.high_layers())[along]
                        : min(grid.layers[along], grid.high_layers()[along]);
    ignored_wall = pml == 0 && !passes && !(is_all_background && grid.periodic[along]) ? along : ignored_wall;
  }

  // Without sides, the wave need only enter. With them, it must be known all along them.
  bool reaches_exit = false;
  bool has_isotropic_layers = true;
  for (int index = 0; index < std::ssize(model.objects); ++index) {
    const Object& object = model.objects[index];
    if (has_sides && is_layer(model, wave, object, axis)) {
      const Material& material = model.materials[object.material];
      layers.push_back(index);
      for (const Vec3d diagonal :
           {material.permittivity.diagonal, material.conductivity.diagonal, material.permeability}) {
        has_isotropic_layers &=
            diagonal == diagonal.x * Vec3d{1, 1, 1} || !model.reaches_pml(object, axis, is_upward);
      }
    } else {
      reaches_exit |= model.reaches_pml(object, axis, is_upward);
    }
  }
  // A metal screen between periodic walls has an exact shadow only if nothing is subtracted behind it.
  const auto is_metal = [&](const Object& object) { return model.is_metal(object.material); };
  const bool is_open =
      !grid.periodic[axis] && (reaches_exit || !has_isotropic_layers || exit_layers(grid, wave, axis) == 0 ||
                               (!has_sides && std::ranges::any_of(model.objects, is_metal)));
  ends_as_grid = is_open && has_sides;
  if (is_open) {
    (is_upward ? high : low)[axis] = is_upward ? unbounded : -unbounded;
  }
  if (is_all_background || max_component(low - high) > 0) {
    low = {unbounded, unbounded, unbounded};
    high = -low;
  }
}

}  // namespace warpglass::fdtd
