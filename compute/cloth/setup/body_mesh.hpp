#pragma once

#include <memory>

#include "compute/io/mesh/mesh.hpp"

namespace warpglass::cloth {

/// A mesh that is fit to simulate. Its vertices are still its file's, and all at one place share a node.
struct BodyMesh {
  Mesh given;                  ///< Less the elements that were dropped, and with tetrahedra right side out.
  std::vector<int> node_of;    ///< For each vertex. Negative if no element uses it.
  std::vector<int> vertex_of;  ///< For each node, its first vertex.
  std::vector<Vec3i> faces;    ///< Of nodes, wound alike: a shell's triangles, or a solid's surface.
  std::vector<int> face_elements;  ///< The element that each belongs to.
  std::vector<Problem> warnings;

  bool is_solid() const { return !given.tetrahedra.empty(); }
  int nodes() const { return static_cast<int>(vertex_of.size()); }
  Vec3d place(int node) const { return given.vertices[vertex_of[node]]; }
  std::size_t bytes() const;
};

/// For a mesh that has no flaws.
BodyMesh taken_as_it_is(Mesh mesh);

/// Sews seams, and drops or turns what it can, with a warning. Throws InputError for an element that it
/// cannot.
BodyMesh repaired(Mesh mesh);

/// Kept until the file changes.
std::shared_ptr<const BodyMesh> read_body_mesh(const std::string& path);

/// From any model file. Its shape may be anything, since it is never bent.
std::shared_ptr<const BodyMesh> read_collider_mesh(const std::string& path);

}  // namespace warpglass::cloth
