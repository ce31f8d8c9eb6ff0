#include "compute/cloth/view/scenery.hpp"

#include "compute/cloth/view/view.hpp"

namespace warpglass::cloth {
namespace {

constexpr int rings = 32;
constexpr int sectors = 64;

/// Adds a surface of revolution. `vertex_at` takes a ring's parameter from 0 to 1, and an angle.
template <class VertexAt>
void add_rings(std::vector<MeshVertex>& vertices, MeshTopology& topology, const VertexAt& vertex_at) {
  const auto first = static_cast<std::uint32_t>(topology.vertices);
  for (std::uint32_t ring = 0; ring <= rings; ++ring) {
    for (std::uint32_t sector = 0; sector < sectors; ++sector) {
      vertices.push_back(vertex_at(1.0 * ring / rings, 2 * pi * sector / sectors));
      const std::uint32_t here = first + ring * sectors + sector;
      const std::uint32_t next = first + ring * sectors + (sector + 1) % sectors;
      if (ring < rings) {
        topology.triangles.insert(topology.triangles.end(),
                                  {here, next, next + sectors, here, next + sectors, here + sectors});
      }
    }
  }
  topology.vertices += (rings + 1) * sectors;
}

}  // namespace

Rgba striped_color(Vec3 color, Vec3d stripes) {
  const auto stripe = [](double count) { return clamped(0.5 - 1.5 * std::cos(2 * pi * count), 0.0, 1.0); };
  const double pale = min(0.5 * (stripe(stripes.x) + stripe(stripes.y) + stripe(stripes.z)), 1.0);
  return encode_srgb(mix(color, Vec3{0.85F, 0.83F, 0.78F}, static_cast<float>(square(pale))));
}

std::vector<MeshVertex> tessellate(const std::vector<Collider>& colliders, const BoundingSphere& bounds,
                                   MeshTopology& topology) {
  std::vector<MeshVertex> vertices;
  for (const Collider& collider : colliders) {
    if (collider.radius > 0) {
      add_rings(vertices, topology, [&](double share, double angle) {
        const Vec3d normal{std::sin(pi * share) * std::cos(angle), std::cos(pi * share),
                           std::sin(pi * share) * std::sin(angle)};
        return MeshVertex{(collider.point + collider.radius * normal).as<float>(), normal.as<float>(),
                          collider_color};
      });
      continue;
    }
    // A plane is a disc under the scene that fades into the backdrop.
    const Vec3d normal = collider.plane_normal;
    const Vec3d center = bounds.center - dot(bounds.center - collider.point, normal) * normal;
    const Tangents across(normal);
    add_rings(vertices, topology, [&](double share, double angle) {
      const Vec3d offset =
          2.6 * bounds.radius * share * (std::cos(angle) * across.first + std::sin(angle) * across.second);
      const auto opacity = byte_from_unit(static_cast<float>(square(1 - square(share))));
      return MeshVertex{(center + offset).as<float>(), normal.as<float>(), {128, 134, 146, opacity}};
    });
  }
  return vertices;
}

}  // namespace warpglass::cloth
