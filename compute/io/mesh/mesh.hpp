#pragma once

// The mesh that every format is read into: in doubles, with its vertices in its file's order.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "compute/core/errors.hpp"
#include "compute/core/math/vec.hpp"

namespace warpglass {

using Corners4 = std::array<int, 4>;

/// A face's or an element's number and line in its file, for messages.
struct ElementLabel {
  std::int64_t number = 0;
  int line = 0;  ///< 0 in a binary file.
};

/// A face as a file gives it. Its corners are indices of vertices, texture coordinates and normals.
struct Polygon {
  std::span<const int> vertices;
  std::span<const int> uvs;      ///< Empty, or one for each vertex.
  std::span<const int> normals;  ///< Empty, or one for each vertex.
};

/// Joins a vertex to a point on an edge, or to another vertex if both of the edge's ends are that one.
struct Stitch {
  int vertex = 0;
  int tail = 0;
  int head = 0;
  double share = 0;  ///< How far the point is from the tail to the head.
  int line = 0;
};

/// Triangles, tetrahedra or only points. All indices are in range. Each `triangle_` list is empty or has an
/// item for each triangle, which is negative where the triangle lacks that attribute.
struct Mesh {
  std::vector<Vec3d> vertices;
  std::vector<Vec3i> triangles;
  std::vector<Corners4> tetrahedra;
  std::vector<std::array<double, 2>> uvs;  ///< Texture coordinates, from the bottom left corner.
  std::vector<Vec3i> triangle_uvs;
  std::vector<Vec3> normals;
  std::vector<Vec3i> triangle_normals;
  /// An OBJ's line segments and `stitch` records. Only `read_simulation_mesh` checks their indices.
  std::vector<Stitch> stitches;

  std::vector<Vec3> colors;  ///< Linear colours: none, or one for each vertex.
  std::vector<Vec3> triangle_colors;
  std::vector<int> triangle_materials;  ///< Indices into `material_names`.
  std::vector<std::string> material_names;
  std::vector<std::string> material_files;  ///< What follows each of an OBJ's `mtllib`.
  std::string texture_file;                 ///< A PLY's `TextureFile`.

  std::string source;                ///< The file that holds the elements.
  std::vector<ElementLabel> labels;  ///< Empty, or one for each element.
  std::vector<std::string> notes;    ///< What the reader ignored.

  /// An element's name for a message, such as "face 12".
  std::string name_of(std::size_t element) const;
  Diagnostic diagnostic_at(std::size_t element, const std::string& cause) const;

  /// Adds a note unless it is already there.
  void note(const std::string& text);

  /// Triangulates a polygon, which may be concave, by ear clipping.
  void add_polygon(const Polygon& polygon);
};

inline constexpr std::size_t max_mesh_file_bytes = 4'000'000'000;
inline constexpr std::size_t max_polygon_corners = 10'000;

/// Whether a coordinate that is NaN or infinite is an error, or is left for the caller to drop.
enum class NonFinite : bool { refuse, keep };

/// Reads OBJ, PLY, STL, Gmsh's .msh, or either of TetGen's .node and .ele, by the name's extension. Throws
/// InputError.
Mesh read_mesh_file(const std::string& path, NonFinite non_finite);

/// A mesh that has elements, and finite coordinates.
Mesh read_simulation_mesh(const std::string& path);

}  // namespace warpglass
