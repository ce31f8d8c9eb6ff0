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

/// Whether the walls across an axis leave the wave as it is. A metal wall is invisible to a normal E.
bool passes_walls(const FieldModel& model, const Source& wave, int axis) {
  const bool runs_along = wave.direction[axis] == 0;
  return model.grid.periodic[axis] ? runs_along || needs_bloch_walls(model)
                                   : runs_along && !model.folding.magnetic_high[axis] &&
                                         std::abs(wave.polarization[axis]) > 1 - 1e-9;
}

bool is_isotropic(const Material& material) {
  return is_scalar(material.permittivity.diagonal) && is_scalar(material.conductivity.diagonal) &&
         is_scalar(material.permeability);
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
  const bool is_all_background = model.is_slanted(wave) && has_only_layers(model, wave);
  const bool has_sides = place_faces(model, wave, is_all_background);

  // Without sides, the wave need only enter. With them, it must be known all along them.
  // The face that it leaves by is omitted where a wall or an object there is not part of its background.
  bool omits_exit_face = exit_layers(model.grid, wave, axis) == 0;
  for (int index = 0; index < std::ssize(model.objects); ++index) {
    const Object& object = model.objects[index];
    const bool is_background = has_sides && is_layer(model, wave, object, axis);
    if (is_background) {
      layers.push_back(index);
    }
    omits_exit_face |= model.reaches_pml(object, axis, is_upward) &&
                       !(is_background && is_isotropic(model.materials[object.material]));
    // A metal screen between periodic walls has an exact shadow only if nothing is subtracted behind it.
    omits_exit_face |= !has_sides && model.is_metal(object.material);
  }
  const bool is_open = !model.grid.periodic[axis] && omits_exit_face;
  ends_as_grid = is_open && has_sides;
  if (is_open) {
    (is_upward ? high : low)[axis] = is_upward ? unbounded : -unbounded;
  }
  if (is_all_background || max_component(low - high) > 0) {
    low = {unbounded, unbounded, unbounded};
    high = -low;
  }
}

bool WaveLayout::place_faces(const FieldModel& model, const Source& wave, bool is_all_background) {
  const Grid& grid = model.grid;
  bool has_sides = false;
  for (int along = 0; along < 3; ++along) {
    if (passes_walls(model, wave, along)) {
      low[along] = -unbounded;
      high[along] = unbounded;
      continue;
    }
    // A wave that runs along a wall fills the PML before it.
    const bool runs_along = wave.direction[along] == 0;
    low[along] = max(runs_along ? 0 : grid.layers[along], 1);
    high[along] = grid.cells[along] - max(runs_along ? 0 : grid.high_layers()[along], 1);
    const bool passes_magnetic =
        runs_along && std::abs(cross(wave.direction, wave.polarization)[along]) > 1 - 1e-9;
    const bool passes_low = passes_magnetic && model.folding.magnetic_low[along];
    const bool passes_high = passes_magnetic && model.folding.magnetic_high[along];
    low[along] = passes_low ? -unbounded : low[along];
    high[along] = passes_high ? unbounded : high[along];
    has_sides |= along != axis && !(passes_low && passes_high);

    const int entry_layers = (is_upward ? grid.layers : grid.high_layers())[along];
    const int pml = along == axis && !grid.periodic[along]
                        ? entry_layers
                        : min(grid.layers[along], grid.high_layers()[along]);
    ignored_wall = pml == 0 && !(passes_magnetic && model.folding.magnetic_high[along]) &&
                           !(is_all_background && grid.periodic[along])
                       ? along
                       : ignored_wall;
  }
  return has_sides;
}

}  // namespace warpglass::fdtd
