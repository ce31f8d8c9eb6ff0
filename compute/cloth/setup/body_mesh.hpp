#pragma once

#include <memory>

#include "compute/io/mesh/vertex_animation.hpp"

namespace warpglass::cloth {

/// The smallest allowed ratio of an element's height to its longest edge.
inline constexpr double flattest_element = 1e-4;

/// A mesh that is fit to simulate. It keeps its file's vertices, and coincident ones share a node.
struct BodyMesh {
  Mesh given;  ///< The file's mesh, without the dropped elements, and with inverted tetrahedra flipped.
  std::vector<int> node_of;    ///< Each vertex's node, or a negative value if no element uses it.
  std::vector<int> vertex_of;  ///< For each node, its first vertex.
  /// Consistently oriented triangles of nodes: a shell's elements, or a solid's surface.
  std::vector<Vec3i> faces;
  std::vector<int> face_elements;  ///< The element that each face belongs to.
  bool is_closed = false;          ///< Whether it is a solid, or a surface with no boundary.
  VertexAnimation animation;       ///< Empty, unless it is a collider that deforms.
  std::vector<Diagnostic> warnings;

  bool is_solid() const { return !given.tetrahedra.empty(); }
  int nodes() const { return static_cast<int>(vertex_of.size()); }
  Vec3d place(int node) const { return given.vertices[vertex_of[node]]; }
  std::size_t bytes() const;
};

/// Wraps a generated mesh, which needs no repair.
BodyMesh without_repair(Mesh mesh, bool is_closed_shell = false);

/// Welds seams, and drops or reorients elements, with a warning. Throws InputError for an element that it
/// cannot repair.
BodyMesh repaired(Mesh mesh);

/// Reads and repairs a mesh. It is cached until the file changes.
std::shared_ptr<const BodyMesh> read_body_mesh(const std::string& path);

/// Reads any model file as a collider, which need not be manifold. `animation` is a file of its vertices'
/// motion, or empty. Without that, `clip` chooses among a glTF file's own animations.
std::shared_ptr<const BodyMesh> read_collider_mesh(const std::string& path, const std::string& animation,
                                                   const std::string& clip);

}  // namespace warpglass::cloth
