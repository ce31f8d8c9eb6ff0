#pragma once

// A scene's bodies and colliders as the arrays of a World, in host memory.

#include <vector>

#include "compute/cloth/scene/spec.hpp"
#include "compute/cloth/setup/groups.hpp"

namespace warpglass::cloth {

/// The mesh that a body or a collider came from.
struct PartSource {
  std::shared_ptr<const BodyMesh> mesh;  ///< Null for an analytic collider.
  Affine<double> placement;
  std::vector<int> nodes;  ///< The solver's node for each of the mesh's nodes.
  int first_vertex = 0;    ///< Its first vertex in the results, which follow the files' order.
  double spacing = 0;      ///< The mean of its faces' smallest heights.
  double longest_edge = 0;
  double pattern_unit = 0;  ///< As in Body.
};

/// Nodes and faces in spatial order: the bodies', and then the colliders'.
struct MeshLayout {
  std::vector<PartSource> sources;
  std::vector<Part> parts;
  std::size_t body_parts = 0;
  int body_nodes = 0;
  int solved_nodes = 0;  ///< As in World.
  int vertices = 0;
  std::vector<Vec3d> rest;
  std::vector<Vec3d> start;
  std::vector<Vec3d> start_velocities;
  std::vector<Node> nodes;
  std::vector<float> reaches;
  std::vector<AnalyticCollider> colliders;

  int body_faces = 0;
  std::vector<Face> faces;
  std::vector<int> face_sources;  ///< Each face's index in its part's mesh.

  std::vector<SeamSpring> seam_springs;  ///< The stitches, and then the bending across them.
  std::size_t stitches = 0;
  std::vector<std::uint8_t> is_on_seam;  ///< For each node.
  Sewing sewing;
  std::vector<Attachment> attachments;  ///< Empty, or one for each of the bodies' nodes.

  std::vector<Diagnostic> warnings;

  std::span<const PartSource> bodies() const { return {sources.data(), body_parts}; }
  int part_of(const Face& face) const { return nodes[face.corners.x].part; }

  /// A face's corners in the shape that it has at rest, which for a pattern lies in the xy plane.
  std::array<Vec3d, 3> rest_corners(int face) const;

  /// The node of a vertex, numbered through all the bodies. It is negative if no element uses that vertex.
  int node_of_vertex(int vertex) const;
};

MeshLayout lay_out(const ClothSpec& spec, const Scene& scene);

/// The body or collider that a part is.
Entry entry_of_part(const Scene& scene, std::size_t part);

/// Applies the pins, moves the nodes out of whatever they touch, and sets the initial velocities. Throws
/// InputError for a start that it cannot untangle.
void prepare_start(const ClothSpec& spec, const Scene& scene, MeshLayout& layout);

}  // namespace warpglass::cloth
