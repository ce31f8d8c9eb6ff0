#include <fmt/format.h>
#include <iterator>
#include <utility>

#include "compute/fdtd/scene/fractal_box.hpp"
#include "compute/fdtd/scene/parameters.hpp"
#include "compute/fdtd/scene/read_parts.hpp"
#include "compute/io/mesh/gdsii.hpp"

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
  const double scale = entry.number("scale");
  object.frame = euler_rotation(entry.vector("rotate"));
  object.frame = {scale * object.frame.x, scale * object.frame.y, scale * object.frame.z,
                  entry.vector("translate")};
  object.drawn = {};
  for (const Vec3d vertex : object.mesh->vertices) {
    object.drawn = object.drawn.with(object.place_of(vertex));
  }
}

void read_voxel_model(const Entry& entry, Object& object) {
  const VoxelFormat format{entry.text("dataset"), entry.vector("dimensions").as<int>(),
                           1 << entry.choice<int>("type"), entry.text("order") == "x_fastest"};
  object.voxels = read_file_of(entry, [&](const std::string& path) { return read_voxels(path, format); });
  const Vec3d size = read_diagonal(entry, "voxel") * object.voxels->counts.as<double>();
  object.drawn = {entry.vector("center") - 0.5 * size, entry.vector("center") + 0.5 * size};
}

/// Right angles give exact axes, so that faces stay in the grid's planes.
Affine<double> rotation_of(const Entry& entry) {
  Affine<double> rotation = euler_rotation(entry.vector("rotate"));
  for (Vec3d* column : {&rotation.x, &rotation.y, &rotation.z}) {
    for (int axis = 0; axis < 3; ++axis) {
      double& value = (*column)[axis];
      value = std::abs(value - std::round(value)) < 1e-15 ? std::round(value) : value;
    }
  }
  return rotation;
}

/// The axis that a unit vector lies along, or -1.
int axis_of(Vec3d way) {
  for (int axis = 0; axis < 3; ++axis) {
    if (absolute(way) == unit_vector<double>(axis)) {
      return axis;
    }
  }
  return -1;
}

/// Completes a polygon that has its outline, its heights and its frame.
void finish_polygon(Object& object) {
  object.kind = Object::Kind::polygon;
  object.axis = axis_of(object.frame.z);
  object.drawn = {};
  object.outline->for_each_edge([&](Vec3d corner, Vec3d /*next*/) {
    for (const double height : object.heights) {
      object.drawn = object.drawn.with(object.place_of({corner.x, corner.y, height}));
    }
  });
}

Outline read_outline(const Entry& entry) {
  Outline outline;
  for (const bool is_hole : {false, true}) {
    const char* key = is_hole ? "holes" : "points";
    const Numbers& numbers = entry.numbers(key);
    Outline::Ring ring;
    for (std::size_t i = 0; i < numbers.size(); i += 2) {
      ring.push_back({numbers[i], numbers[i + 1], 0});
      const bool is_closed = is_hole && ring.size() > 1 && ring.back() == ring.front();
      if (!is_closed && i + 2 < numbers.size()) {
        continue;
      }
      Outline own;
      own.add(ring);
      if (own.rings.empty()) {
        entry.fail(key, "an outline needs three corners or more that are not in a line");
      }
      const std::vector<Vec3d> parts = own.trapezoids();
      for (std::size_t part = 0; is_hole && part < parts.size(); part += 4) {
        if (!outline.contains(0.25 * (parts[part] + parts[part + 1] + parts[part + 2] + parts[part + 3]))) {
          entry.fail(key, "a hole must lie inside the polygon, and clear of the other holes");
        }
      }
      outline.add(std::exchange(ring, {}), is_hole);
    }
  }
  if (outline.rings.empty()) {
    entry.fail("points", "an outline needs three corners or more that are not in a line");
  }
  return outline;
}

void read_polygon(const Entry& entry, Object& object) {
  Affine<double> axes;
  if (object.kind == Object::Kind::gds) {
    const Numbers& layer = entry.numbers("layer");
    const GdsLayer wanted{entry.text("cell"), static_cast<int>(layer[0]), static_cast<int>(layer[1])};
    object.outline = read_file_of(entry, [&](const std::string& path) { return read_gdsii(path, wanted); });
  } else {
    const int axis = entry.choice<int>("axis");
    axes = {unit_vector<double>(axis == 0 ? 1 : 0),
            unit_vector<double>(axis == 2 ? 1 : 2),
            unit_vector<double>(axis),
            {}};
    object.outline = std::make_shared<const Outline>(read_outline(entry));
  }
  object.heights = {entry.numbers("heights")[0], entry.numbers("heights")[1]};
  if (object.heights[0] > object.heights[1]) {
    entry.fail("heights", "expected the bottom and then the top");
  }
  object.frame = Affine<double>::shifting(entry.vector("translate")) * rotation_of(entry) * axes;
  finish_polygon(object);
}

/// A slanted box becomes a polygon, extruded along the axis that it turns about or else along its thinnest
/// side.
void turn_box(const Affine<double>& turn, Object& object) {
  const Bounds<double> box = object.drawn;
  int along = -1;
  int kept = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis_of(turn.vector(unit_vector<double>(axis))) >= 0) {
      along = axis;
      ++kept;
    }
  }
  if (kept == 3) {
    object.drawn = Bounds<double>{}.with(turn.point(box.low)).with(turn.point(box.high));
    return;
  }
  const Vec3d size = box.size();
  const int thinnest = size.z <= min(size.x, size.y) ? 2 : (size.y <= size.x ? 1 : 0);
  const bool is_sheet = size[thinnest] < 0.02 * min(size[next_axis(thinnest)], size[last_axis(thinnest)]);
  along = along < 0 || is_sheet ? thinnest : along;
  const int u = next_axis(along);
  const int v = last_axis(along);
  Outline outline;
  outline.add({{box.low[u], box.low[v], 0},
               {box.high[u], box.low[v], 0},
               {box.high[u], box.high[v], 0},
               {box.low[u], box.high[v], 0}});
  object.outline = std::make_shared<const Outline>(std::move(outline));
  object.heights = {box.low[along], box.high[along]};
  object.frame =
      turn * Affine<double>{unit_vector<double>(u), unit_vector<double>(v), unit_vector<double>(along), {}};
  finish_polygon(object);
}

void turn_about_middle(const Entry& entry, Object& object) {
  const Vec3d middle = object.drawn.center();
  const Affine<double> turn =
      Affine<double>::shifting(middle) * rotation_of(entry) * Affine<double>::shifting(-middle);
  if (object.has_flat_faces()) {
    turn_box(turn, object);
    if (object.drawn.is_empty()) {
      entry.fail("rotate", "this has no area to turn");
    }
  } else if (object.kind == Object::Kind::voxels) {
    const Vec3d counts = object.voxels->counts.as<double>();
    const Vec3d size = object.drawn.size();
    object.frame = turn * Affine<double>::shifting(object.drawn.low) *
                   Affine<double>::scaling({size.x / counts.x, size.y / counts.y, size.z / counts.z});
    object.drawn = object.drawn.moved(turn);
    object.is_turned = true;
  } else {
    object.from = turn.point(object.from);
    object.to = turn.point(object.to);
    object.drawn = around_cylinder(object);
  }
}

/// Returns the labels that occur.
std::vector<int> read_edge_labels(const Entry& entry, Object& object) {
  std::vector<int> labels;
  for (int component = 0; component < std::ssize(object.edge_labels) && !entry.text("edge_dataset").empty();
       ++component) {
    const VoxelFormat format{.dataset = entry.text("edge_dataset"), .component = component};
    const auto& edges = object.edge_labels.at(component) =
        read_file_of(entry, [&](const std::string& path) { return read_voxels(path, format); });
    if (edges->counts != object.voxels->counts + Vec3i{1, 1, 1} || object.is_turned) {
      entry.fail("edge_dataset",
                 "this needs one more label than there are voxels along each axis, and cannot be rotated");
    }
    labels.insert(labels.end(), edges->distinct.begin(), edges->distinct.end());
  }
  return labels;
}

/// The edges and faces whose labels do not just follow from the voxels around them, as a plate's or a wire's
/// do not.
Object single_edges_of(Object object) {
  object.kind = Object::Kind::edges;
  object.averaged = false;
  for (int component = 0; component < std::ssize(object.edge_labels); ++component) {
    Voxels edges = *object.edge_labels.at(component);
    // An edge has four cells around it, and a face two.
    const int axis = component % 3;
    const Vec3i u = unit_vector<int>(component < 3 ? next_axis(axis) : axis);
    const Vec3i v = component < 3 ? unit_vector<int>(last_axis(axis)) : Vec3i{};
    std::uint16_t* label = edges.labels.data();
    for (int row = 0; row < edges.counts.x * edges.counts.y; ++row) {
      for (int z = 0; z < edges.counts.z; ++z, ++label) {
        const Vec3i node{row / edges.counts.y, row % edges.counts.y, z};
        const auto differs = [&](Vec3i cell) {
          return object.voxels->at(cell) != *label && object.voxels->at(cell) != Voxels::empty;
        };
        const bool is_single =
            *label != Voxels::empty && object.material_of_label[*label] >= 0 &&
            (differs(node) || differs(node - u) || differs(node - v) || differs(node - u - v));
        *label = is_single ? *label : Voxels::empty;
      }
    }
    object.edge_labels.at(component) = std::make_shared<const Voxels>(std::move(edges));
  }
  return object;
}

Object shifted(Object object, Vec3d by) {
  object.drawn = object.extent = {object.drawn.low + by, object.drawn.high + by};
  object.from += by;
  object.to += by;
  object.frame.shift += by;
  return object;
}

}  // namespace

Object read_shape(const Entry& entry) {
  using Kind = Object::Kind;
  Object object{.kind = entry.choice<Kind>("shape"),
                .entry = static_cast<int>(entry.index()),
                .averaged = entry.flag("average")};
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
    case Kind::polygon:
    case Kind::gds:
      read_polygon(entry, object);
      break;
    case Kind::fractal:
      read_corners_of(entry, object);
      read_fractal_box(entry, object);
      break;
    default:
      read_voxel_model(entry, object);
      break;
  }
  const bool has_own_origin = object.kind == Kind::mesh || object.kind == Kind::polygon;
  if (!has_own_origin && entry.applies(entry.parameter("rotate")) && entry.vector("rotate") != Vec3d{}) {
    turn_about_middle(entry, object);
  }
  object.extent = object.drawn;
  return object;
}

std::vector<Object> copies_of(const Entry& entry, const Object& object) {
  std::vector<Object> copies{object};
  const Numbers& rows = entry.numbers("repeat");
  for (std::size_t row = 0; row < rows.size(); row += 4) {
    const double count = rows[row];
    if (count < 1 || count != std::floor(count)) {
      entry.fail("repeat", "each row starts with a count of copies, which is a whole number from 1 on");
    }
    const std::size_t before = copies.size();
    if (count * static_cast<double>(before) > max_objects) {
      entry.fail("repeat", fmt::format("a scene may have {} objects", max_objects));
    }
    for (int copy = 1; copy < count; ++copy) {
      for (std::size_t i = 0; i < before; ++i) {
        copies.push_back(shifted(copies[i], copy * Vec3d{rows[row + 1], rows[row + 2], rows[row + 3]}));
      }
    }
  }
  return copies;
}

void read_object(const Entry& entry, MaterialList& materials, std::vector<Object>& objects) {
  Object object = read_shape(entry);
  if (object.kind == Object::Kind::voxels) {
    const std::vector<int> on_edges = read_edge_labels(entry, object);
    read_label_materials(entry, materials, on_edges, object);
  } else {
    object.material = *materials.find(entry.text("material"));
  }
  std::ranges::move(copies_of(entry, object), std::back_inserter(objects));
  if (object.edge_labels[0]) {
    std::ranges::move(copies_of(entry, single_edges_of(object)), std::back_inserter(objects));
  }
  if (objects.size() > max_objects) {
    entry.fail("repeat", fmt::format("a scene may have {} objects", max_objects));
  }
}

}  // namespace warpglass::fdtd
