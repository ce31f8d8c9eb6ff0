#pragma once

#include <vector>

#include "compute/cloth/collision/features.hpp"

namespace warpglass::cloth {

/// Where an edge passes through a face.
struct Piercing {
  std::array<int, 5> nodes{};      ///< The edge's ends, and the face's corners.
  std::array<float, 5> weights{};  ///< The point's barycentric coordinates in each.
  Vec3d point;
};

/// Calls `visit` for each edge of `own` that passes through `other`, and shares no node with it.
template <class Visit>
void for_each_piercing(const std::vector<Vec3d>& places, Vec3i own, Vec3i other, const Visit& visit) {
  const Vec3d a = places[other.x];
  const Vec3d b = places[other.y];
  const Vec3d c = places[other.z];
  const Vec3d normal = cross(b - a, c - a);
  const unsigned shared = shared_corners(own, other);
  for (int k = 0; k < 3; ++k) {
    const int next = (k + 1) % 3;
    const double from = dot(places[own[k]] - a, normal);
    const double to = dot(places[own[next]] - a, normal);
    if ((shared & (1U << k | 1U << next)) != 0 || (from < 0) == (to < 0)) {
      continue;
    }
    const double along = from / (from - to);
    const Vec3d point = mix(places[own[k]], places[own[next]], along);
    const auto weight = [&](Vec3d tail, Vec3d head) {
      return static_cast<float>(dot(cross(head - tail, point - tail), normal) / dot(normal, normal));
    };
    if (const Vec3 inside{weight(b, c), weight(c, a), weight(a, b)}; max_component(-inside) < 0) {
      visit(Piercing{{own[k], own[next], other.x, other.y, other.z},
                     {static_cast<float>(1 - along), static_cast<float>(along), inside.x, inside.y, inside.z},
                     point});
    }
  }
}

}  // namespace warpglass::cloth
