#include <algorithm>
#include <cmath>
#include <filesystem>

#include <fmt/format.h>

#include "compute/core/math/affine.hpp"
#include "compute/core/text.hpp"
#include "compute/fdtd/gprmax/importer.hpp"
#include "compute/fdtd/physics/yee.hpp"
#include "compute/io/data/voxel_file.hpp"

namespace warpglass::fdtd::gprmax {

void Importer::read_solid(const Command& command) {
  const std::size_t numbers = command.name == "box" ? 6 : (command.name == "sphere" ? 4 : 7);
  command.expect({numbers + 1, numbers + 2, numbers + 3},
                 fmt::format("{} numbers, and then a material, one and y or n, or three", numbers).c_str());
  const std::string path = scene_.append("object", command.place);
  set(command, path + ".shape", command.name);
  if (command.name == "box") {
    const auto [low, high] = corners_of(command);
    set(command, path + ".min", domain_->position(low));
    set(command, path + ".max", domain_->position(high));
    if (max_component(low - high) >= 0) {
      command.fail("the first corner must be a cell or more below the second along each axis");
    }
  } else {
    set(command, path + ".radius", command.number(numbers - 1));
  }
  if (command.name == "sphere") {
    set(command, path + ".center", domain_->position(domain_->node(command, 0, PointRole::single)));
  } else if (command.name == "cylinder") {
    set(command, path + ".from", domain_->position(domain_->node(command, 0, PointRole::lower)));
    set(command, path + ".to", domain_->position(domain_->node(command, 3, PointRole::upper)));
  }

  set_material(command, path, numbers);
}

void Importer::read_thin(const Command& command) {
  const bool is_edge = command.name == "edge";
  command.expect({7}, "two points and one material");
  const auto [low, high] = corners_of(command, is_edge && domain_->is_te());
  const Vec3i span = high - low;
  if (max_component(-span) > 0 || (span.x > 0) + (span.y > 0) + (span.z > 0) != (is_edge ? 1 : 2)) {
    command.fail(fmt::format("the second point must be above the first along just {}",
                             is_edge ? "one axis" : "two axes"));
  }
  const std::string path = scene_.append("object", command.place);
  set(command, path + ".shape", is_edge ? "wire" : "plate");
  set(command, path + (is_edge ? ".from" : ".min"), domain_->position(low));
  set(command, path + (is_edge ? ".to" : ".max"), domain_->position(high));
  set(command, path + ".material", material(command, 6).name);
}

void Importer::set_material(const Command& command, const std::string& path, std::size_t index) {
  const bool has_three = command.words.size() == index + 3;
  const bool asks_averaging = command.words.size() != index + 2 || is_yes(command, index + 1);
  const Named& first = material(command, index);
  set(command, path + ".average",
      asks_averaging && !has_three && !first.is_metal && (averages_poles_ || !first.has_poles));
  set(command, path + ".material", has_three ? anisotropic_material(command, index) : first.name);
}

/// `level` is a node along the axis, and `corners` are in cells.
void Importer::add_prism(const Command& command, int axis, int level, int thickness,
                         const std::vector<Vec3d>& corners, std::size_t material_index) {
  if (thickness < 0) {
    command.fail("the thickness must not be negative");
  }
  Numbers points;
  for (const Vec3d corner : corners) {
    const Numbers position = domain_->position(corner);
    points.insert(points.end(), {position[axis == 0 ? 1 : 0], position[axis == 2 ? 1 : 2]});
  }
  const std::string path = scene_.append("object", command.place);
  set(command, path + ".shape", "polygon");
  set(command, path + ".axis", std::string(1, "xyz"[axis]));
  set(command, path + ".points", points);
  set(command, path + ".heights",
      Numbers{domain_->position(level * unit_vector<int>(axis))[axis],
              domain_->position((level + thickness) * unit_vector<int>(axis))[axis]});
  set_material(command, path, material_index);
  if (thickness == 0) {
    set(command, path + ".average", false);
  }
}

void Importer::read_triangle(const Command& command) {
  command.expect({11, 12, 13}, "three points, a thickness, and then a material, one and y or n, or three");
  std::vector<Vec3d> corners;
  Bounds<int> box;
  for (const std::size_t first : {0, 3, 6}) {
    const Vec3i node = domain_->node(command, first, PointRole::lower);
    corners.push_back(node.as<double>());
    box = box.with(node);
  }
  const Vec3i size = box.size();
  const int axis = size.x == 0 ? 0 : (size.y == 0 ? 1 : 2);
  if (size[axis] != 0 || cross(corners[1] - corners[0], corners[2] - corners[0])[axis] == 0) {
    command.fail("the points must make a triangle in a plane across x, y or z");
  }
  // A cell whose centre is on a side is outside.
  const Vec3d middle = (corners[0] + corners[1] + corners[2]) / 3.0;
  for (Vec3d& corner : corners) {
    corner = mix(corner, middle, 1e-7);
  }
  const bool is_endless = lower_case(command.words[9]) == "inf";
  add_prism(command, axis, box.low[axis],
            is_endless ? domain_->cells()[axis]
                       : domain_->in_cells(command.number(9) * unit_vector<double>(axis))[axis],
            corners, 10);
}

void Importer::read_sector(const Command& command) {
  constexpr int segments = 480;
  command.expect(
      {9, 10, 11},
      "an axis, a centre, two heights, a radius, two angles, and then a material, one and y or n, or three");
  const int axis = command.axis(0);
  const Vec3d first = unit_vector<double>(axis == 0 ? 1 : 0);
  const Vec3d second = unit_vector<double>(axis == 2 ? 1 : 2);
  const auto height = [&](std::size_t index, double if_endless) {
    return lower_case(command.words[index]).ends_with("inf") ? if_endless : command.number(index);
  };
  const double bottom = height(3, 0);
  const double top = height(4, domain_->cells()[axis] * domain_->sides()[axis]);
  const Vec3i center = domain_->in_cells(command.number(1) * first + command.number(2) * second +
                                         bottom * unit_vector<double>(axis));
  const double sweep = command.number(7) * pi / 180;
  if (command.number(5) <= 0 || sweep <= 0 || sweep >= 2 * pi) {
    command.fail("the radius must be above 0, and the sector's angle between 0° and 360°");
  }
  // The polygon has the sector's area.
  const double radius = command.number(5) * std::sqrt(sweep / segments / std::sin(sweep / segments));
  const Vec3d sides = domain_->sides();
  std::vector<Vec3d> corners{center.as<double>()};
  for (int i = 0; i <= segments; ++i) {
    // A cell whose middle is on a side belongs to the sector at its start, and not at its end.
    const double angle = command.number(6) * pi / 180 + sweep * i / segments - 1e-6;
    corners.push_back(corners.front() + radius * (std::cos(angle) / dot(sides, first) * first +
                                                  std::sin(angle) / dot(sides, second) * second));
  }
  add_prism(command, axis, center[axis], domain_->in_cells((top - bottom) * unit_vector<double>(axis))[axis],
            corners, 8);
}

/// Gives an object's labels, from `first` on, their materials. Returns whether gprMax would average all of
/// them.
bool Importer::set_labels(const Command& command, const std::string& path,
                          const std::vector<std::string>& keys, std::size_t first) {
  std::string list;
  bool can_average = true;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (!keys[i].empty()) {
      list += fmt::format("{}{}={}", list.empty() ? "" : ", ", first + i, materials_.at(keys[i]).name);
      can_average &= averages_poles_ || !materials_.at(keys[i]).has_poles;
    }
  }
  set(command, path + ".materials", list);
  return can_average;
}

void Importer::read_geometry_file(const Command& command) {
  command.expect({5, 6}, "a point, an HDF5 file, its materials, and perhaps y or n");
  const std::string file = file_named(command, command.words[3]);
  const GeometryHeader header = read_geometry_header(path_of(file));
  if (length(header.voxel - domain_->sides()) > 1e-6 * length(header.voxel)) {
    command.fail(fmt::format("the file's cells are {:.6g} × {:.6g} × {:.6g} m, and must be the model's",
                             header.voxel.x, header.voxel.y, header.voxel.z));
  }
  const std::string& list = command.words[4];
  const bool is_list = lower_case(list).ends_with(".txt");
  if (!is_list && header.material_keys.empty()) {
    command.fail("this file has no /material_keys, so name its list of materials, which ends in .txt");
  }
  const std::vector<std::string> keys =
      is_list ? add_from_list(path_of(file_named(command, list)))
              : add_from_database(
                    command, std::filesystem::path(path_of(file)).replace_filename(list + ".json").string(),
                    header.material_keys);

  Vec3d corner = domain_->node(command, 0, PointRole::lower).as<double>();
  if (domain_->is_te() && header.counts[domain_->invariant_axis()] == 1) {
    corner[domain_->invariant_axis()] = 1;
  }
  const std::string path = scene_.append("object", command.place);
  set(command, path + ".shape", "voxels");
  set(command, path + ".file", file);
  set(command, path + ".dataset", "data");
  set(command, path + ".voxel", numbers_of(domain_->sides()));
  set(command, path + ".center", domain_->position(corner + 0.5 * header.counts.as<double>()));
  const bool can_average = set_labels(command, path, keys, 0);
  set(command, path + ".average",
      header.has_edges || (can_average && command.words.size() == 6 && is_yes(command, 5)));
  if (header.has_edges) {
    set(command, path + ".edge_dataset", "ID");
  }
}

/// A surface's side, and its corners along the other two axes.
Numbers Importer::face_of(const Command& surface, const std::pair<Vec3i, Vec3i>& box) const {
  const auto [low, high] = corners_of(surface);
  const Vec3i size = high - low;
  const int axis = size.x == 0 ? 0 : (size.y == 0 ? 1 : 2);
  if (size[axis] != 0 || size[next_axis(axis)] <= 0 || size[last_axis(axis)] <= 0 ||
      (low[axis] != box.first[axis] && low[axis] != box.second[axis])) {
    surface.fail("the two points must make a rectangle on a side of the fractal box");
  }
  const Numbers from = domain_->position(low);
  const Numbers to = domain_->position(high);
  const int u = axis == 0 ? 1 : 0;
  const int v = axis == 2 ? 1 : 2;
  return {(low[axis] == box.first[axis] ? -1.0 : 1.0) * (axis + 1), from[u], from[v], to[u], to[v]};
}

/// Adds a surface's numbers to `rows`, under its key in the scene. Water only raises a rough side's level.
void Importer::read_surface(const Command& command, const std::pair<Vec3i, Vec3i>& box,
                            std::map<std::string, std::vector<Numbers>>& rows) const {
  Numbers row = face_of(command, box);
  const auto axis = static_cast<int>(std::abs(row[0])) - 1;
  const auto level = [&](std::size_t index) {
    return domain_->position(domain_->in_cells(command.number(index) * unit_vector<double>(axis)))[axis];
  };
  const auto seed = [&](std::size_t index) {
    return index < command.words.size() ? command.number(index) : command.place.line;
  };
  if (command.name == "add_surface_roughness") {
    row.insert(row.end(), {command.number(6), command.number(7), command.number(8), level(9), level(10),
                           row[0] > 0 ? level(9) : level(10), seed(12)});
    rows["surfaces"].push_back(row);
  } else if (command.name == "add_grass") {
    row.insert(row.end(), {command.number(6), level(7), level(8), command.number(9), seed(11)});
    rows["grass"].push_back(row);
  } else {
    const auto rough =
        std::ranges::find(rows["surfaces"], row[0], [](const Numbers& each) { return each[0]; });
    if (rough == rows["surfaces"].end()) {
      command.fail("this side has no #add_surface_roughness to fill");
    }
    (*rough)[10] = level(6);
  }
}

/// Returns the keys of water and grass, which are empty where the box has none.
std::array<std::string, 2> Importer::read_surfaces(const Command& box, const std::string& path) {
  const auto corners = corners_of(box);
  std::map<std::string, std::vector<Numbers>> rows;
  std::array<std::string, 2> keys;
  for (const char* name : {"add_surface_roughness", "add_surface_water", "add_grass"}) {
    for (const Command& command : commands_) {
      if (command.name != name || box_named_by(command) != box.words[12]) {
        continue;
      }
      read_surface(command, corners, rows);
      if (command.name == "add_surface_water" && keys[0].empty()) {
        keys[0] = add_water(command);
      } else if (command.name == "add_grass" && keys[1].empty()) {
        keys[1] = add_grass(command);
      }
    }
  }
  for (const auto& [key, own] : rows) {
    Numbers joined;
    for (const Numbers& row : own) {
      joined.insert(joined.end(), row.begin(), row.end());
    }
    set(box, fmt::format("{}.{}", path, key), joined);
  }
  return keys;
}

const std::string& Importer::box_named_by(const Command& surface) {
  const std::size_t index = surface.name == "add_surface_water" ? 7 : (surface.name == "add_grass" ? 10 : 11);
  surface.expect({index + 1, index + (index == 7 ? 1 : 2)},
                 fmt::format("{} numbers, and then a fractal box's name", index).c_str());
  return surface.words[index];
}

/// A surface is read with its box.
void Importer::require_box(const Command& surface) {
  const auto is_its_box = [&](const Command& box) {
    return box.name == "fractal_box" && box.words.size() > 12 && box.words[12] == box_named_by(surface);
  };
  if (std::ranges::count_if(commands_, is_its_box) != 1) {
    surface.fail("there must be one fractal box named " + in_quotes(box_named_by(surface)));
  }
}

void Importer::read_fractal_box(const Command& command) {
  constexpr int max_bins = 250;
  command.expect({13, 14, 15},
                 "two points, a dimension, three weights, a count of materials, a soil or a material, a "
                 "name, and perhaps a seed and y or n");
  auto [low, high] = corners_of(command);
  if (domain_->is_te()) {
    low[domain_->invariant_axis()] = 1;
  }
  const int bins = command.whole_number(10, 1, max_bins);
  const auto soil = soils_.find(command.words[11]);
  if (soil == soils_.end() && (bins > 1 || !materials_.contains(command.words[11]))) {
    command.fail(fmt::format("no {} is named {}", bins > 1 ? "#soil_peplinski" : "material",
                             in_quotes(command.words[11])));
  }
  std::vector<std::string> keys =
      soil != soils_.end() ? add_soils(*soil->second, bins) : std::vector{command.words[11]};
  const std::string path = scene_.append("object", command.place);
  set(command, path + ".shape", "fractal");
  set(command, path + ".min", domain_->position(low));
  set(command, path + ".max", domain_->position(high));
  set(command, path + ".voxel", numbers_of(domain_->sides()));
  set(command, path + ".dimension", command.number(6));
  set(command, path + ".weights", numbers_of(command.vector(7)));
  set(command, path + ".bins", command.number(10));
  set(command, path + ".seed", command.words.size() > 13 ? command.number(13) : command.place.line);
  std::ranges::copy(read_surfaces(command, path), std::back_inserter(keys));
  const bool can_average = set_labels(command, path, keys, 1);
  set(command, path + ".average", can_average && command.words.size() == 15 && is_yes(command, 14));
}

}  // namespace warpglass::fdtd::gprmax
