#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/fdtd/mesher/mesher.hpp"
#include "compute/fdtd/scene/read_parts.hpp"

namespace warpglass::fdtd {
namespace {

constexpr double shortest_length = 1e-12;

std::string key_along(const char* key, int axis) {
  return fmt::format("{}_{}", key, "xyz"[axis]);
}

const std::string& boundary_of(const Entry& entry, int axis) {
  const std::string& own = entry.text(key_along("boundary", axis));
  return own == "same" ? entry.text("boundary") : own;
}

/// As in Folding.
int parity_of(const Entry& entry, int axis) {
  return std::array{0, -1, 1}.at(entry.choice<int>(key_along("symmetry", axis)));
}

/// A grid with its walls, and no cells yet.
Grid read_walls(const Entry& entry) {
  Grid grid;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string& boundary = boundary_of(entry, axis);
    const auto pml_of = [&](int wall) {
      const auto given = static_cast<int>(entry.numbers("wall_layers")[wall]);
      return boundary != "absorbing" ? 0 : (given >= 0 ? given : entry.integer("layers"));
    };
    grid.periodic[axis] = boundary == "periodic";
    grid.layers[axis] = pml_of(axis);
    grid.extra_layers[axis] = pml_of(3 + axis) - pml_of(axis);
    if (grid.extra_layers[axis] != 0 && parity_of(entry, axis) != 0) {
      entry.fail(key_along("symmetry", axis), "the walls on the two sides of this plane differ");
    }
  }
  return grid;
}

void set_cells(const Entry& entry, Vec3d inside, Grid& grid) {
  const Vec3d cells = inside + (grid.layers + grid.high_layers()).as<double>();
  if (max_component(cells) > max_cells_along_axis) {
    entry.fail(
        entry.number("cell") > 0 ? "cell" : "size",
        fmt::format("{} needs {}, and no side may have more than {} cells", describe_grid(cells),
                    with_prefix(bytes_per_cell * cells.x * cells.y * cells.z, "B"), max_cells_along_axis));
  }
  grid.set_cells(cells.as<int>());
}

double cells_in_size(const Entry& entry, int axis) {
  const double side = entry.number("cell") * entry.vector("stretch")[axis];
  const double halves = parity_of(entry, axis) != 0 ? 2 : 1;
  const double inside = halves * std::round(entry.vector("size")[axis] / (halves * side));
  if (inside < 1) {
    entry.fail("cell",
               fmt::format("{} is larger than the grid's size along {}", exact_text(side), "xyz"[axis]));
  }
  return inside;
}

std::vector<double> read_own_lines(const Entry& entry, int axis) {
  const std::string key = key_along("lines", axis);
  std::vector<double> lines = entry.numbers(key);
  std::sort(lines.begin(), lines.end());
  const auto same = [&](double a, double b) { return b - a <= 1e-9 * (lines.back() - lines.front()); };
  lines.erase(std::unique(lines.begin(), lines.end(), same), lines.end());
  if (lines.size() == 1) {
    entry.fail(key, "give two lines or more: the first and the last are the walls");
  }
  return lines;
}

/// The points that the grid must hold besides the objects and the sources.
std::vector<Vec3d> monitored_points(const Scene& scene, const FieldModel& model) {
  std::vector<Vec3d> points;
  for (const Entry& monitor : scene.entries("monitor")) {
    for (const char* key : {"position", "from", "to"}) {
      if (monitor.applies(monitor.parameter(key))) {
        points.push_back(monitor.vector(key));
        points.push_back(points.back() + (model.scan.traces - 1) * model.scan.receiver_step);
      }
    }
  }
  return points;
}

/// Boxes and planes may reach far beyond the grid, to be cut down to it. Nearer sides enlarge the region.
void include_monitored_boxes(const Scene& scene, const FieldModel& model, Bounds<double>& content) {
  const Bounds<double> near =
      content.grown(max(max_component(content.size()), 2 * model.wave_speed() / model.band[1]));
  const auto include = [&](int axis, double position, bool always) {
    if (always || (position > near.low[axis] && position < near.high[axis])) {
      content.low[axis] = min(content.low[axis], position);
      content.high[axis] = max(content.high[axis], position);
    }
  };
  for (const Source& source : model.sources) {
    for (int axis = 0; axis < 3 && source.is_sheet(); ++axis) {
      include(axis, source.port.drawn.low[axis], axis == source.port.axis);
      include(axis, source.port.drawn.high[axis], axis == source.port.axis);
    }
  }
  for (const Entry& monitor : scene.entries("monitor")) {
    if (monitor.text("kind") == "plane") {
      include(monitor.choice<int>("axis"), monitor.number("offset"), true);
    }
    for (int axis = 0; axis < 3 && monitor.applies(monitor.parameter("min")); ++axis) {
      const bool is_flat = monitor.vector("min")[axis] == monitor.vector("max")[axis];
      include(axis, monitor.vector("min")[axis], is_flat);
      include(axis, monitor.vector("max")[axis], is_flat);
    }
  }
}

/// The mirror image of the lines from a symmetry plane on takes the place of those before it.
std::vector<double> mirrored(const std::vector<double>& lines, double plane) {
  std::vector<double> all{plane};
  for (const double line : lines) {
    if (line > plane + 1e-9 * (lines.back() - lines.front())) {
      all.insert(all.end(), {line, 2 * plane - line});
    }
  }
  std::ranges::sort(all);
  return all;
}

/// The region inside the PML. Where the scene gives no size, it leaves room before each absorbing wall.
Bounds<double> choose_region(const Scene& scene, const FieldModel& model) {
  const Entry entry = scene.entry("grid");
  Bounds<double> content = extent_of_model(model);
  for (const Vec3d point : monitored_points(scene, model)) {
    content = content.with(point);
  }
  constexpr double empty_side = 0.1;
  const bool is_empty = content.is_empty();
  content = is_empty ? Bounds<double>{{}, {}}.grown(0.5 * empty_side) : content;
  include_monitored_boxes(scene, model, content);

  // A far field's box needs four cells, and the PML absorbs near fields less well than waves.
  constexpr double cells_of_room = 5;
  const double wavelength = model.wave_speed() / model.band[1];
  Bounds<double> region = content;
  for (int axis = 0; axis < 3; ++axis) {
    const double cell = entry.number("cell") * entry.vector("stretch")[axis];
    const double room = cell > 0 ? max(cells_of_room * cell, min(0.25 * wavelength, 2 * cells_of_room * cell))
                                 : wavelength * max(0.25, cells_of_room / entry.number("resolution"));
    const std::vector<double> own = read_own_lines(entry, axis);
    if (!own.empty()) {
      region.low[axis] = own.front();
      region.high[axis] = own.back();
    } else if (const double size = entry.vector("size")[axis]; size > 0) {
      region.low[axis] = entry.vector("center")[axis] - 0.5 * size;
      region.high[axis] = entry.vector("center")[axis] + 0.5 * size;
    } else if (!is_empty) {
      const bool is_flat =
          content.size()[axis] == 0 && model.grid.layers[axis] + model.grid.high_layers()[axis] == 0;
      region.low[axis] -= model.grid.layers[axis] > 0 || is_flat ? room : 0;
      region.high[axis] += model.grid.high_layers()[axis] > 0 || is_flat ? room : 0;
    }
    if (const double plane = entry.vector("center")[axis]; parity_of(entry, axis) != 0) {
      const double half = max(region.high[axis] - plane, plane - region.low[axis]);
      region.low[axis] = plane - half;
      region.high[axis] = plane + half;
    }
  }
  return region;
}

std::vector<Refinement> read_refinements(const Scene& scene, FieldModel& model) {
  std::vector<Refinement> all;
  for (const Entry& entry : scene.entries("refine")) {
    if (!model.is_graded) {
      model.warnings.push_back(
          entry.diagnostic("cell", "this does nothing, since grid.cell makes all cells alike"));
    }
    all.push_back({{entry.vector("min"), entry.vector("max")}, entry.number("cell")});
    if (max_component(-all.back().box.size()) > 0) {
      entry.fail("max", "each coordinate must be at least that of min");
    }
  }
  return all;
}

/// The PML's cells are as wide as the cell that they border.
Axis with_pml(std::vector<double> lines, const Grid& grid, int axis) {
  const double low = lines[1] - lines[0];
  const double high = lines.back() - lines[lines.size() - 2];
  for (int i = 0; i < grid.layers[axis]; ++i) {
    lines.insert(lines.begin(), lines.front() - low);
  }
  for (int i = 0; i < grid.high_layers()[axis]; ++i) {
    lines.push_back(lines.back() + high);
  }
  return {std::move(lines), grid.periodic[axis]};
}

void require_consistent(const Scene& scene, const FieldModel& model) {
  const Entry entry = scene.entry("grid");
  if (model.is_graded && model.like_gprmax()) {
    entry.fail("cell", "gprMax's conventions need uniform cells, so give their size");
  }
  if (model.is_graded && entry.vector("stretch") != Vec3d{1, 1, 1}) {
    entry.fail("stretch", "this multiplies grid.cell, so give that too");
  }
  if (model.is_graded && model.objects.size() > max_meshed_objects) {
    entry.fail("cell",
               fmt::format("a graded grid is made for at most {} objects, and there are {}; give a cell",
                           max_meshed_objects, model.objects.size()));
  }
}

/// Where a uniform axis must have a node: on its symmetry plane, on a wall that does not absorb, or else at
/// 0.
double fixed_node(const Entry& entry, const Grid& grid, const Bounds<double>& region, int axis) {
  if (parity_of(entry, axis) != 0) {
    return entry.vector("center")[axis];
  }
  if (grid.layers[axis] == 0) {
    return region.low[axis];
  }
  return grid.high_layers()[axis] == 0 ? region.high[axis] : 0;
}

/// Makes an axis's grid lines symmetric about its symmetry plane, if it has one.
void apply_symmetry(const Entry& entry, int axis, std::vector<double>& lines) {
  if (!lines.empty() && parity_of(entry, axis) != 0) {
    lines = mirrored(lines, entry.vector("center")[axis]);
  }
  if (lines.size() == 1) {
    entry.fail(key_along("lines", axis), "none of these is beyond the symmetry plane");
  }
}

}  // namespace

/// Half of a periodic cell lies between two planes of the same kind.
Folding read_folding(const Entry& entry, const Grid& grid) {
  Folding folding;
  for (int axis = 0; axis < 3; ++axis) {
    const int parity = folding.parity[axis] = parity_of(entry, axis);
    const bool has_magnetic_walls = boundary_of(entry, axis) == "pmc";
    folding.magnetic_low[axis] = parity != 0 ? parity > 0 : has_magnetic_walls;
    folding.magnetic_high[axis] = has_magnetic_walls || (grid.periodic[axis] && parity > 0);
    folding.shift[axis] = (parity != 0 ? grid.cells[axis] / 2 : 0) - folding.first()[axis];
  }
  folding.last = grid.cells - folding.shift;
  return folding;
}

std::optional<Grid> given_grid(const Scene& scene) {
  const Entry entry = scene.entry("grid");
  const Vec3d size = entry.vector("size");
  for (const auto& [key, length] :
       {std::pair{"cell", entry.number("cell")}, {"size", size.x}, {"size", size.y}, {"size", size.z}}) {
    if (length > 0 && length < shortest_length) {
      entry.fail(key, fmt::format("expected 0, or {} m or more", shortest_length));
    }
  }
  Vec3d inside;
  for (int axis = 0; axis < 3; ++axis) {
    if (entry.number("cell") == 0 || size[axis] == 0 || !entry.numbers(key_along("lines", axis)).empty()) {
      return std::nullopt;
    }
    inside[axis] = cells_in_size(entry, axis);
  }
  Grid grid = read_walls(entry);
  set_cells(entry, inside, grid);
  return grid;
}

void lay_out_grid(const Scene& scene, FieldModel& model) {
  const Entry entry = scene.entry("grid");
  require_consistent(scene, model);
  Grid& grid = model.grid = read_walls(entry);
  model.folding = read_folding(entry, grid);  // the mesher needs its planes and walls
  const Bounds<double> region = choose_region(scene, model);
  const std::vector<Refinement> refinements = read_refinements(scene, model);
  const std::optional<Mesher> mesher =
      model.is_graded
          ? std::optional<Mesher>(std::in_place, model, region, entry.number("resolution"), refinements)
          : std::nullopt;

  std::array<std::vector<double>, 3> lines;
  Vec3d inside;
  Vec3d center = entry.vector("center");
  const Vec3d sides = entry.number("cell") * entry.vector("stretch");
  for (int axis = 0; axis < 3; ++axis) {
    lines[axis] = read_own_lines(entry, axis);
    if (lines[axis].empty() && mesher) {
      inside[axis] = mesher->count_cells(axis);
      lines[axis] = inside[axis] <= max_cells_along_axis ? mesher->lines(axis) : lines[axis];
    } else if (lines[axis].empty() && entry.vector("size")[axis] > 0) {
      inside[axis] = cells_in_size(entry, axis);
    } else if (lines[axis].empty()) {
      const double origin = fixed_node(entry, grid, region, axis);
      const double first = std::floor((region.low[axis] - origin) / sides[axis] + 1e-6);
      inside[axis] = max(1.0, std::ceil((region.high[axis] - origin) / sides[axis] - 1e-6) - first);
      center[axis] = origin + (first + 0.5 * inside[axis]) * sides[axis];
    }
    apply_symmetry(entry, axis, lines[axis]);
    inside[axis] = lines[axis].empty() ? inside[axis] : static_cast<double>(lines[axis].size() - 1);
  }
  set_cells(entry, inside, grid);
  model.folding = read_folding(entry, grid);

  std::array<Axis, 3> axes;
  for (int axis = 0; axis < 3; ++axis) {
    axes[axis] = lines[axis].empty() ? Axis(grid.cells[axis], sides[axis], center[axis],
                                            0.5 * (grid.cells[axis] - grid.extra_layers[axis]))
                                     : with_pml(std::move(lines[axis]), grid, axis);
    if (boundary_of(entry, axis) == "pmc") {
      axes[axis].make_ends_magnetic();
    }
  }
  grid.cell = model.is_graded ? std::min({axes[0].smallest(), axes[1].smallest(), axes[2].smallest()})
                              : entry.number("cell");
  model.lines = GridLines(std::move(axes), grid.cell);
}

}  // namespace warpglass::fdtd
