#pragma once

// A mesh to simulate: in doubles, and with its vertices in its file's order.

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "compute/core/errors.hpp"
#include "compute/core/vec.hpp"

namespace warpglass {

using Corners4 = std::array<int, 4>;

/// What a file calls a face or an element.
struct ElementLabel {
  std::int64_t number = 0;
  int line = 0;  ///< 0 in a binary file.
};

/// It has triangles or tetrahedra, and not both. Indices are in range, and coordinates are finite.
struct ElementMesh {
  std::vector<Vec3d> vertices;
  std::vector<Vec3i> triangles;
  std::vector<Corners4> tetrahedra;
  std::vector<std::array<double, 2>> uvs;
  std::vector<Vec3i> triangle_uvs;  ///< Empty, or one for each triangle, negative where it has none.

  std::string source;                ///< The file that holds the elements.
  std::vector<ElementLabel> labels;  ///< Empty if the mesh is not from a file.
  std::vector<std::string> notes;    ///< What was ignored.

  /// Such as "face 12".
  std::string name_of(std::size_t element) const;
  Problem problem_with(std::size_t element, const std::string& cause) const;

  /// As triangles. It may be concave. `uv_corners` is empty, or as long as `corners`.
  void add_face(const std::vector<int>& corners, const std::vector<int>& uv_corners, ElementLabel label);
};

inline constexpr std::size_t largest_element_file = 4'000'000'000;

/// By extension: OBJ, PLY, Gmsh's .msh, or either of TetGen's .node and .ele. Throws InputError.
ElementMesh read_element_mesh(const std::string& path);

ElementMesh read_obj_shell(const std::string& path);
ElementMesh read_ply_shell(const std::string& path);
ElementMesh read_gmsh(const std::string& path);
ElementMesh read_tetgen(const std::string& path);

}  // namespace warpglass
