#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/fdtd/scene/read_parts.hpp"

namespace warpglass::fdtd {
namespace {

constexpr double max_cells_along_axis = 40'000;
constexpr double max_steps = 1e9;

bool follows_gprmax(const Scene& scene) {
  return scene.entry("solver").text("convention").starts_with("gprmax");
}

/// The Courant (CFL) limit of the time step. gprMax leaves an axis of one cell out of it.
double stable_step(const Grid& grid, bool like_gprmax) {
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    sum += like_gprmax && grid.cells[axis] == 1 ? 0 : 1 / square(grid.stretch[axis]);
  }
  return grid.cell / (light_speed * std::sqrt(sum > 0 ? sum : 1));
}

/// Delays the pulses so that all pass the origin together, with equal phases, and none starts inside the
/// grid.
void align_pulses(FieldModel& model) {
  double middle = 0;
  for (const Source& source : model.sources) {
    middle =
        std::max(middle, source.amplitude != 0 ? source.pulse.half_length() + model.lead_time(source) : 0);
  }
  for (Source& source : model.sources) {
    source.pulse.middle = middle;
  }
}

Medium medium_of(const Material& material) {
  return {material.permittivity.diagonal.x, material.conductivity.diagonal.x, material.conductor};
}

}  // namespace

Vec3d read_diagonal(const Entry& entry, const char* key) {
  if (const auto* number = std::get_if<double>(&entry.value(key))) {
    return *number * Vec3d{1, 1, 1};
  }
  const Numbers& numbers = entry.numbers(key);
  const std::size_t apart = numbers.size() == 9 ? 4 : (numbers.size() == 1 ? 0 : 1);
  return {numbers[0], numbers[apart], numbers[2 * apart]};
}

Vec3i nearest_node(Vec3d place) {
  Vec3i node;
  for (int axis = 0; axis < 3; ++axis) {
    // A tie rounds down, whichever way the division rounded.
    node[axis] = static_cast<int>(std::round(clamped(place[axis] - 1e-6, -1e6, 1e6)));
  }
  return node;
}

Grid read_grid(const Scene& scene) {
  const Entry entry = scene.entry("grid");
  Grid grid{
      .cell = entry.number("cell"), .stretch = entry.vector("stretch"), .center = entry.vector("center")};
  Vec3d cells;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string& own = entry.text(fmt::format("boundary_{}", "xyz"[axis]));
    const std::string& boundary = own == "same" ? entry.text("boundary") : own;
    const auto pml_of = [&](int wall) {
      const auto given = static_cast<int>(entry.numbers("wall_layers")[wall]);
      return boundary != "absorbing" ? 0 : (given >= 0 ? given : entry.integer("layers"));
    };
    grid.periodic[axis] = boundary == "periodic";
    grid.layers[axis] = pml_of(axis);
    grid.extra_layers[axis] = pml_of(3 + axis) - pml_of(axis);

    const double inside = std::round(entry.vector("size")[axis] / grid.sides()[axis]);
    if (inside < 1) {
      entry.fail("cell", fmt::format("{} is larger than the grid's size along {}",
                                     exact_text(grid.sides()[axis]), "xyz"[axis]));
    }
    cells[axis] = inside + pml_of(axis) + pml_of(3 + axis);
  }
  if (max_component(cells) > max_cells_along_axis) {
    entry.fail(
        "cell",
        fmt::format("{} needs {}, and no side may have more than {} cells", describe_grid(cells),
                    with_prefix(bytes_per_cell * cells.x * cells.y * cells.z, "B"), max_cells_along_axis));
  }
  grid.cells = cells.as<int>();
  grid.flat = grid.cells.z == 1 && grid.cells.y > 1;
  grid.pitch =
      divide_rounding_up(grid.flat ? grid.cells.y : grid.cells.z, cells_per_vector) * cells_per_vector;
  grid.time_step = scene.entry("time").number("courant") * stable_step(grid, follows_gprmax(scene));
  return grid;
}

FieldModel read_model(const Scene& scene) {
  const Entry time = scene.entry("time");
  const Entry scan = scene.entry("scan");
  FieldModel model{.grid = read_grid(scene),
                   .courant_factor = time.number("courant"),
                   .stop_share = time.number("stop_below"),
                   .scan = {scan.integer("traces"), scan.vector("source_step"), scan.vector("receiver_step")},
                   .convention = scene.entry("solver").choice<Convention>("convention"),
                   .title = scene.title};
  const double steps = std::ceil(time.number("duration") / model.grid.time_step);
  if (steps > max_steps) {
    time.fail("duration", fmt::format("this is {:.3g} time steps of {}, and a run may have {:.0e}", steps,
                                      with_prefix(model.grid.time_step, "s"), max_steps));
  }
  model.steps = static_cast<std::int64_t>(steps) + (model.e_first() ? 1 : 0);

  MaterialList materials(scene, model);
  model.background_material = *materials.find(scene.entry("grid").text("background"));
  for (const Entry& entry : scene.entries("object")) {
    model.objects.push_back(read_object(entry, model.grid, materials));
  }
  for (const Entry& entry : scene.entries("source")) {
    model.sources.push_back(read_source(entry, model.grid));
  }
  for (const Entry& entry : scene.entries("monitor")) {
    model.monitors.push_back(read_monitor(entry, model));
  }
  materials.fit_tissues();
  model.background = medium_of(model.materials[model.background_material]);
  for (Object& object : model.objects) {
    object.medium = medium_of(model.materials[object.material]);
  }
  align_pulses(model);
  return model;
}

}  // namespace warpglass::fdtd
