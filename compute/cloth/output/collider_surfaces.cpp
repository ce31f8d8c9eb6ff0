#include "compute/cloth/output/collider_surfaces.hpp"

#include <algorithm>

#include "compute/cloth/view/scenery.hpp"

namespace warpglass::cloth {

ColliderSurfaces::ColliderSurfaces(const MeshLayout& layout, const BoundingSphere& bounds) {
  std::vector<Vec3i>& triangles = topology_.triangles;
  for (std::size_t part = layout.body_parts; part < layout.parts.size(); ++part) {
    const PartSource& source = layout.sources[part];
    const auto first = static_cast<int>(vertices_.size());
    topology_.groups.push_back({"collider" + std::to_string(part - layout.body_parts), triangles.size()});
    if (source.mesh) {
      for (const int node : source.nodes) {
        vertices_.push_back({node, {}});
      }
      for (const Vec3i face : source.mesh->faces) {
        triangles.push_back(face + Vec3i{first, first, first});
      }
      continue;
    }
    const int node = source.nodes[0];
    MeshTopology made{first};
    for (const MeshVertex& vertex : tessellate(
             {std::ranges::find(layout.colliders, node, &AnalyticCollider::node)->shape}, bounds, made)) {
      vertices_.push_back({node, vertex.position.as<double>() - layout.start[node]});
    }
    for (std::size_t i = 0; i < made.triangles.size(); i += 3) {
      triangles.push_back(
          Vector3<std::uint32_t>{made.triangles[i], made.triangles[i + 1], made.triangles[i + 2]}.as<int>());
    }
  }
  topology_.shell_triangles = triangles;
  topology_.triangle_uvs.assign(triangles.size(), {-1, -1, -1});
}

std::vector<Vec3d> ColliderSurfaces::positions(const std::vector<Vec3d>& nodes) const {
  std::vector<Vec3d> places(vertices_.size());
  std::ranges::transform(vertices_, places.begin(),
                         [&](const Vertex& vertex) { return nodes[vertex.node] + vertex.offset; });
  return places;
}

std::vector<Vec3> ColliderSurfaces::velocities(const std::vector<Vec3>& nodes) const {
  std::vector<Vec3> values(vertices_.size());
  std::ranges::transform(vertices_, values.begin(), [&](const Vertex& vertex) { return nodes[vertex.node]; });
  return values;
}

}  // namespace warpglass::cloth
