#pragma once

// Writers of mesh animations: OBJ sequences, PC2 point caches and VTK series.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "compute/core/run/results.hpp"
#include "compute/io/mesh/mesh.hpp"

namespace warpglass {

/// One value, or one vector, for each vertex.
struct VertexField {
  std::string name;
  int components = 1;
  std::vector<float> values;
};

struct Animation {
  struct Group {
    std::string name;
    std::size_t first_triangle = 0;
  };

  std::vector<Vec3i> triangles;  ///< The triangles of shells, and of the surfaces of solids.
  std::vector<Group> groups;
  std::vector<std::array<double, 2>> uvs;
  std::vector<Vec3i> triangle_uvs;  ///< One for each triangle, negative where it has none.
  std::vector<Vec3i> shell_triangles;
  std::vector<Corners4> tetrahedra;

  std::vector<double> times;
  std::function<std::vector<Vec3d>(std::size_t frame)> positions;
  std::function<std::vector<VertexField>(std::size_t frame)> fields;
};

/// The stem of the second animation that holds a scene's colliders.
inline std::string collider_stem(const std::string& stem) {
  return stem + "_colliders";
}

/// The files that an animation and its colliders are written to. `format` is obj, pc2 or pvd.
std::vector<FilePattern> animation_files(const std::string& format, const std::string& stem);

/// STEM-0000.obj and so on. OBJ and PC2 hold only the vertices of `triangles`, in their order: Blender drops
/// any others from an OBJ, and then refuses a cache that has them.
std::vector<StreamedResult> obj_sequence(const std::shared_ptr<const Animation>& animation,
                                         const std::string& stem);

/// STEM.pc2, and STEM-0000.obj, which is the mesh that it moves. STEM.obj might be the user's own.
std::vector<StreamedResult> point_cache(const std::shared_ptr<const Animation>& animation,
                                        const std::string& stem);

/// STEM.pvd, which lists STEM-0000.vtu and so on with their times.
std::vector<StreamedResult> vtk_sequence(const std::shared_ptr<const Animation>& animation,
                                         const std::string& stem);

}  // namespace warpglass
