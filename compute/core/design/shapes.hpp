#pragma once

// What a scene looks like before it runs, as shapes that a geometry view can draw and pick.

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "compute/core/graphics/frame.hpp"
#include "compute/core/math/affine.hpp"

namespace warpglass {

/// Triangles and lines that many shapes may share. A vertex with a zero normal is shaded flat, and its colour
/// multiplies the shape's.
struct ShapeMesh {
  std::vector<MeshVertex> vertices;
  std::vector<std::uint32_t> triangles;  ///< Three vertex indices for each.
  std::vector<std::uint32_t> lines;      ///< Two vertex indices for each.
  Bounds<double> bounds;

  void add_vertex(Vec3d position, Vec3d normal = {}, Rgba color = {255, 255, 255});
  /// Adds indexed triangles, shaded flat. Those with a corner out of range are left out.
  void add_triangles(const std::vector<Vec3d>& positions, const std::vector<Vec3i>& corners);
  /// Adds the triangles of the last `rows` × `columns` vertices, which were added row by row.
  void connect_grid(int rows, int columns);
};

using SharedMesh = std::shared_ptr<const ShapeMesh>;

/// A cube from 0 to 1, with its edges as lines.
const SharedMesh& unit_cube();
const SharedMesh& unit_cube_edges();
/// A sphere of radius 1. The coarse one is for scenes with thousands.
const SharedMesh& unit_sphere(bool coarse = false);
/// A closed cylinder and a cone of radius 1, from z = 0 to 1.
const SharedMesh& unit_cylinder(bool coarse = false);
const SharedMesh& unit_cone();

/// The mesh for a part of `source`, which is made once while that lives.
SharedMesh cached_mesh(const std::shared_ptr<const void>& source, int part,
                       const std::function<ShapeMesh()>& make);

struct SceneShape {
  /// A click prefers the earlier roles.
  enum class Role : std::uint8_t {
    marker,    ///< A symbol, such as a port's. It shows through what covers it.
    solid,     ///< It is translucent if its colour is.
    backdrop,  ///< It stands for something endless or empty, so it does not count toward the scene's size.
  };

  std::string item;  ///< The scene's item that it shows, such as "object.2", or a table's key. May be empty.
  SharedMesh mesh;
  Affine<double> placement;
  Rgba color;
  Role role = Role::solid;
  /// The place that it stands for. A symbol's is smaller than its mesh.
  Bounds<double> bounds;
};

struct SceneGeometry {
  std::vector<SceneShape> shapes;
  Bounds<double> bounds;
  int up_axis = 2;
  std::array<std::vector<double>, 3>
      grid_lines;    ///< The positions of a solver's grid planes along each axis.
  std::string note;  ///< What is left out.

  /// The box around an item's shapes. It is empty if the item has none.
  Bounds<double> bounds_of(const std::string& item) const;
};

}  // namespace warpglass
