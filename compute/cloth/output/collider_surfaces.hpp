#pragma once

#include "compute/cloth/setup/layout.hpp"
#include "compute/cloth/view/view.hpp"
#include "compute/io/mesh/animation.hpp"

namespace warpglass::cloth {

/// The colliders as one mesh to export. A sphere is tessellated, and a plane is a disc under the scene.
class ColliderSurfaces {
 public:
  ColliderSurfaces(const MeshLayout& layout, const BoundingSphere& bounds);

  /// Its triangles and their groups, with no frames.
  const Animation& topology() const { return topology_; }

  /// Takes the positions of all the solver's nodes.
  std::vector<Vec3d> positions(const std::vector<Vec3d>& nodes) const;
  std::vector<Vec3> velocities(const std::vector<Vec3>& nodes) const;

 private:
  struct Vertex {
    int node;
    Vec3d offset;
  };

  std::vector<Vertex> vertices_;
  Animation topology_;
};

}  // namespace warpglass::cloth
