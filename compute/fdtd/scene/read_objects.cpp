#include <fmt/format.h>

#include "compute/fdtd/scene/read_parts.hpp"

namespace warpglass::fdtd {
namespace {

Vec3d in_cells(const Grid& grid, Vec3d lengths) {
  return lengths * Vec3d{1 / grid.sides().x, 1 / grid.sides().y, 1 / grid.sides().z};
}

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

void read_corners_of(const Entry& entry, const Grid& grid, Object& object) {
  object.bounds.low = grid.to_cells(entry.vector("min"));
  object.bounds.high = grid.to_cells(entry.vector("max"));
  if (max_component(object.bounds.low - object.bounds.high) > 0) {
    entry.fail("max", "each coordinate must be at least that of min");
  }
  if (object.kind == Object::Kind::plate) {
    const Vec3d thickness = object.bounds.high - object.bounds.low;
    const int normal =
        thickness.z <= min(thickness.x, thickness.y) ? 2 : (thickness.y <= thickness.x ? 1 : 0);
    if (thickness[normal] >= 1) {
      entry.fail("max", "a plate is flat: min and max must agree along one axis");
    }
    object.bounds.low[normal] = object.bounds.high[normal] =
        0.5 * (object.bounds.low[normal] + object.bounds.high[normal]);
    object.bounds.low = nearest_node(object.bounds.low).as<double>();
    object.bounds.high = nearest_node(object.bounds.high).as<double>();
  }
}

void read_ends(const Entry& entry, const Grid& grid, Object& object) {
  const bool is_wire = object.kind == Object::Kind::wire;
  const auto end = [&](const char* key) {
    const Vec3d place = grid.to_cells(entry.vector(key));
    return is_wire ? nearest_node(place).as<double>() : place;
  };
  object.bounds.low = object.bounds.high = object.from = end("from");
  object.to = end("to");
  if (object.from == object.to) {
    entry.fail("to", is_wire ? "both ends fall on the same node of the grid" : "the ends must differ");
  }
  object.radius = is_wire ? 0 : entry.number("radius") / grid.cell;
  const Vec3d along = normalized(entry.vector("to") - entry.vector("from"));
  Vec3d reach;
  for (int axis = 0; axis < 3; ++axis) {
    reach[axis] = object.radius * std::sqrt(max(0.0, 1 - square(along[axis]))) / grid.stretch[axis];
  }
  for (const Vec3d place : {object.from - reach, object.from + reach, object.to - reach, object.to + reach}) {
    object.bounds = object.bounds.with(place);
  }
}

void read_mesh(const Entry& entry, const Grid& grid, Object& object) {
  object.mesh = read_file_of(entry, read_closed_mesh);
  object.from = grid.to_cells(entry.vector("translate"));
  for (int axis = 0; axis < 3; ++axis) {
    object.mesh_axes.at(axis) =
        in_cells(grid, entry.number("scale") *
                           euler_rotation(entry.vector("rotate")).vector(unit_vector<double>(axis)));
  }
  object.bounds.low = object.bounds.high = object.place_of(object.mesh->vertices.front());
  for (const Vec3d vertex : object.mesh->vertices) {
    object.bounds = object.bounds.with(object.place_of(vertex));
  }
}

void read_voxel_model(const Entry& entry, const Grid& grid, MaterialList& materials, Object& object) {
  const VoxelFormat format{entry.text("dataset"), entry.vector("dimensions").as<int>(),
                           1 << entry.choice<int>("type"), entry.text("order") == "x_fastest"};
  object.voxels = read_file_of(entry, [&](const std::string& path) { return read_voxels(path, format); });
  read_label_materials(entry, materials, object);

  // With its corner on a node, a model whose voxels are the grid's cells is taken exactly.
  const Vec3d size = in_cells(grid, read_diagonal(entry, "voxel")) * object.voxels->counts.as<double>();
  object.bounds.low = nearest_node(grid.to_cells(entry.vector("center")) - 0.5 * size).as<double>();
  object.bounds.high = object.bounds.low + size;
}

}  // namespace

Object read_object(const Entry& entry, const Grid& grid, MaterialList& materials) {
  using Kind = Object::Kind;
  Object object{.kind = entry.choice<Kind>("shape"), .averaged = entry.flag("average")};
  if (object.kind != Kind::voxels) {
    object.material = *materials.find(entry.text("material"));
  }
  switch (object.kind) {
    case Kind::sphere:
      object.is_sphere = true;
      object.radius = entry.number("radius") / grid.cell;
      object.from = grid.to_cells(entry.vector("center"));
      object.bounds.low = object.from - in_cells(grid, entry.number("radius") * Vec3d{1, 1, 1});
      object.bounds.high = 2 * object.from - object.bounds.low;
      break;
    case Kind::box:
    case Kind::plate:
      read_corners_of(entry, grid, object);
      break;
    case Kind::cylinder:
    case Kind::wire:
      read_ends(entry, grid, object);
      break;
    case Kind::mesh:
      read_mesh(entry, grid, object);
      break;
    case Kind::voxels:
      read_voxel_model(entry, grid, materials, object);
      break;
  }
  return object;
}

}  // namespace warpglass::fdtd
