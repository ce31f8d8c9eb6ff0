#include <fmt/format.h>

#include "compute/fdtd/scene/read_parts.hpp"

namespace warpglass::fdtd {
namespace {

/// Runs `read`, and reports a file's error under the key that names the file.
template <class Read>
auto read_file_of(const Entry& entry, const Read& read) {
  if (entry.file("file").empty()) {
    entry.fail("file", "choose a file");
  }
  try {
    return read(entry.file("file"));
  } catch (const InputError& error) {
    entry.fail("file", error.what());
  }
}

void read_corners_of(const Entry& entry, Object& object) {
  object.drawn = {entry.vector("min"), entry.vector("max")};
  if (max_component(-object.drawn.size()) > 0) {
    entry.fail("max", "each coordinate must be at least that of min");
  }
}

Bounds<double> around_cylinder(const Object& object) {
  const Vec3d along = normalized(object.to - object.from);
  Vec3d reach;
  for (int axis = 0; axis < 3; ++axis) {
    reach[axis] = object.radius * std::sqrt(max(0.0, 1 - square(along[axis])));
  }
  return {component_min(object.from, object.to) - reach, component_max(object.from, object.to) + reach};
}

void read_ends(const Entry& entry, Object& object) {
  object.from = entry.vector("from");
  object.to = entry.vector("to");
  if (object.from == object.to) {
    entry.fail("to", "the ends must differ");
  }
  object.radius = entry.number("radius");
  object.drawn = around_cylinder(object);
}

void read_mesh(const Entry& entry, Object& object) {
  object.mesh = read_file_of(entry, read_closed_mesh);
  object.from = entry.vector("translate");
  for (int axis = 0; axis < 3; ++axis) {
    object.mesh_axes.at(axis) =
        entry.number("scale") * euler_rotation(entry.vector("rotate")).vector(unit_vector<double>(axis));
  }
  object.drawn = {};
  for (const Vec3d vertex : object.mesh->vertices) {
    object.drawn = object.drawn.with(object.place_of(vertex));
  }
}

void read_voxel_model(const Entry& entry, MaterialList& materials, Object& object) {
  const VoxelFormat format{entry.text("dataset"), entry.vector("dimensions").as<int>(),
                           1 << entry.choice<int>("type"), entry.text("order") == "x_fastest"};
  object.voxels = read_file_of(entry, [&](const std::string& path) { return read_voxels(path, format); });
  read_label_materials(entry, materials, object);
  const Vec3d size = read_diagonal(entry, "voxel") * object.voxels->counts.as<double>();
  object.drawn = {entry.vector("center") - 0.5 * size, entry.vector("center") + 0.5 * size};
}

Vec3d on_nearest_node(const FieldModel& model, Vec3d position) {
  return model.lines.to_metres(nearest_node(model.lines.to_cells(position)).as<double>());
}

/// Metal that is thinner than a cell becomes a sheet in a plane of nodes: one that a face lies in, or the
/// nearest.
void flatten_thin_metal(const FieldModel& model, Object& object) {
  constexpr double rounding = 1e-3;
  const Bounds<double> places = model.lines.to_cells(object.drawn);
  for (int axis = 0; axis < 3; ++axis) {
    if (places.size()[axis] >= 1 - rounding) {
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

}  // namespace

Object read_object(const Entry& entry, MaterialList& materials) {
  using Kind = Object::Kind;
  Object object{.kind = entry.choice<Kind>("shape"), .averaged = entry.flag("average")};
  if (object.kind != Kind::voxels) {
    object.material = *materials.find(entry.text("material"));
  }
  switch (object.kind) {
    case Kind::sphere:
      object.radius = entry.number("radius");
      object.from = entry.vector("center");
      object.drawn = Bounds<double>{object.from, object.from}.grown(object.radius);
      break;
    case Kind::box:
    case Kind::plate:
      read_corners_of(entry, object);
      break;
    case Kind::cylinder:
    case Kind::wire:
      read_ends(entry, object);
      break;
    case Kind::mesh:
      read_mesh(entry, object);
      break;
    case Kind::voxels:
      read_voxel_model(entry, materials, object);
      break;
  }
  object.extent = object.drawn;
  return object;
}

void place_object(const Entry& entry, const FieldModel& model, Object& object) {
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
  } else if (object.kind == Kind::voxels) {
    // With its corner on a node, a model whose voxels are the grid's cells is taken exactly.
    object.extent.low = on_nearest_node(model, object.drawn.low);
    object.extent.high = object.extent.low + object.drawn.size();
  }
  object.bounds = model.lines.to_cells(object.extent);
  if (object.kind == Kind::wire || (object.kind == Kind::plate && !is_resolved_metal)) {
    object.bounds = {nearest_node(object.bounds.low).as<double>(),
                     nearest_node(object.bounds.high).as<double>()};
  }
}

}  // namespace warpglass::fdtd
