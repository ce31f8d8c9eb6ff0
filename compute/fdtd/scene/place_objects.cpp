// Puts the objects on the grid.

#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "compute/core/text.hpp"
#include "compute/fdtd/scene/read_parts.hpp"

namespace warpglass::fdtd {
namespace {

Vec3d on_nearest_node(const FieldModel& model, Vec3d position) {
  return model.lines.to_metres(nearest_node(model.lines.to_cells(position)).as<double>());
}

/// Metal that is thinner than a cell becomes a sheet in a plane of nodes: one that a face lies in, or the
/// nearest.
void flatten_thin_metal(const FieldModel& model, Object& object) {
  constexpr double rounding = 1e-3;
  const Bounds<double> places = model.lines.to_cells(object.drawn);
  for (int axis = 0; axis < 3; ++axis) {
    if (places.size()[axis] >= 1 - rounding || !object.is_prism_along(axis)) {
      continue;
    }
    double node = nearest_node(places.center())[axis];
    for (const double face : {places.low[axis], places.high[axis]}) {
      node = std::abs(face - std::round(face)) < rounding ? std::round(face) : node;
    }
    object.extent.low[axis] = object.extent.high[axis] = model.lines[axis].position(node);
  }
}

void place_plate(const Entry& entry, const FieldModel& model, Object& object) {
  const Vec3d thickness = model.lines.to_cells(object.drawn).size();
  const int normal = thickness.z <= min(thickness.x, thickness.y) ? 2 : (thickness.y <= thickness.x ? 1 : 0);
  if (thickness[normal] >= 1) {
    entry.fail("max", "a plate is flat: min and max must agree along one axis");
  }
  if (model.is_metal(object.material) && object.averaged && !model.like_gprmax()) {
    flatten_thin_metal(model, object);
    return;
  }
  if (model.is_graded && !model.is_metal(object.material)) {
    entry.fail("material", "a plate is a metal sheet. Draw a film of another material as a thin box");
  }
  object.extent.low[normal] = object.extent.high[normal] = object.drawn.center()[normal];
  object.extent = {on_nearest_node(model, object.extent.low), on_nearest_node(model, object.extent.high)};
}

/// A metal rod is a wire if its radius is under half of the cells across it, and otherwise a cylinder.
void choose_wire_or_cylinder(const FieldModel& model, Object& object) {
  const Vec3d along = absolute(normalized(object.to - object.from));
  double across = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < 3; ++axis) {
    const int node = nearest_node(model.lines.to_cells(object.drawn.center()))[axis];
    const double cell = min(model.lines[axis].width(node - 1), model.lines[axis].width(node));
    across = along[axis] < 0.9 ? min(across, cell) : across;
  }
  const bool spans_cells = on_nearest_node(model, object.from) != on_nearest_node(model, object.to);
  if (object.radius >= 0.5 * across) {
    object.kind = Object::Kind::cylinder;
  } else if (spans_cells && length(object.to - object.from) > 4 * object.radius) {
    object.kind = Object::Kind::wire;
  }
}

void place_wire(const Entry& entry, const FieldModel& model, Object& object) {
  object.from = on_nearest_node(model, object.from);
  object.to = on_nearest_node(model, object.to);
  if (object.from == object.to) {
    entry.fail("to", "both ends fall on the same node of the grid");
  }
  if (!model.is_metal(object.material) && (model.is_graded || object.radius > 0)) {
    entry.fail("material", "a wire is of metal. Draw a rod of another material as a cylinder");
  }
  object.extent = Bounds<double>{}.with(object.from).with(object.to);
}

/// A slanted metal sheet would let the field through between the nodes, so it is made a cell thick.
void thicken_slanted_metal(const Entry& entry, FieldModel& model, Object& object) {
  Vec3d sides;
  const Bounds<double> places = model.lines.to_cells(object.drawn);
  for (int axis = 0; axis < 3; ++axis) {
    const int last = min(nearest_node(places.high)[axis], model.grid.cells[axis]);
    for (int cell = max(nearest_node(places.low)[axis] - 1, 0); cell <= last; ++cell) {
      sides[axis] = max(sides[axis], model.lines[axis].width(cell));
    }
  }
  const double thickness = max_component(absolute(object.frame.z) * sides);
  if (const double missing = thickness - (object.heights[1] - object.heights[0]); missing > 0) {
    object.heights = {object.heights[0] - 0.5 * missing, object.heights[1] + 0.5 * missing};
    object.extent = object.drawn.grown(0.5 * missing);
    if (model.warnings.empty() || model.warnings.back().key != entry.path("rotate")) {
      model.warnings.push_back(entry.diagnostic(
          "rotate", fmt::format("a metal sheet at a slant to the grid is made a cell thick, {}",
                                with_prefix(thickness, "m"))));
    }
  }
}

void place_polygon(const Entry& entry, FieldModel& model, Object& object) {
  if (model.like_gprmax()) {
    return;
  }
  if (!model.is_metal(object.material)) {
    if (object.heights[0] == object.heights[1]) {
      entry.fail("material", "only metal can have no thickness");
    }
  } else if (object.axis >= 0) {
    flatten_thin_metal(model, object);
  } else {
    thicken_slanted_metal(entry, model, object);
  }
}

}  // namespace

void place_object(const Entry& entry, FieldModel& model, Object& object) {
  using Kind = Object::Kind;
  const bool is_resolved_metal = model.is_metal(object.material) && object.averaged && !model.like_gprmax();
  if (object.kind == Kind::wire && object.radius == 0 && model.is_graded) {
    // Its effective radius would otherwise depend on the cells.
    constexpr double radii_in_wavelength = 400;
    const double thinnest =
        0.2 * -max_component(-model.lines.sides(nearest_node(model.lines.to_cells(object.from))));
    object.radius = min(light_speed / (model.band[1] * radii_in_wavelength), thinnest);
  }
  if ((object.kind == Kind::wire || object.kind == Kind::cylinder) && is_resolved_metal) {
    choose_wire_or_cylinder(model, object);
  }
  if (object.kind == Kind::wire) {
    place_wire(entry, model, object);
  } else if (object.kind == Kind::plate) {
    place_plate(entry, model, object);
  } else if (object.kind == Kind::box && is_resolved_metal) {
    flatten_thin_metal(model, object);
  } else if (object.kind == Kind::polygon) {
    place_polygon(entry, model, object);
  } else if ((object.kind == Kind::voxels && !object.is_turned) || object.kind == Kind::edges) {
    // With its corner on a node, a model whose voxels are the grid's cells is taken exactly.
    object.extent.low = on_nearest_node(model, object.drawn.low);
    object.extent.high = object.extent.low + object.drawn.size();
  }
  object.bounds = model.lines.to_cells(object.extent);
  if (object.kind == Kind::wire || object.kind == Kind::edges ||
      (object.kind == Kind::plate && !is_resolved_metal)) {
    object.bounds = {nearest_node(object.bounds.low).as<double>(),
                     nearest_node(object.bounds.high).as<double>()};
  }
}

}  // namespace warpglass::fdtd
