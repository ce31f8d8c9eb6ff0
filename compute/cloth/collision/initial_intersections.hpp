#pragma once

// Finds the faces that touch or intersect at the start, where a contact force has no defined direction.

#include "compute/cloth/collision/broad_phase.hpp"

namespace warpglass::cloth {

WG_STEP bool pierces(Vec3d tail, Vec3d head, Vec3d a, Vec3d b, Vec3d c, double slack) {
  const Vec3d normal = normalized(cross(b - a, c - a));
  const double from = dot(tail - a, normal);
  const double to = dot(head - a, normal);
  if (!(min(from, to) < -slack && max(from, to) > slack)) {
    return false;
  }
  const PairPoints<double> points{mix(tail, head, from / (from - to)), a, b, c};
  return length(closest_points(PairKind::vertex_triangle, points).offset) <= slack;
}

WG_STEP bool faces_intersect(const Vec3d* places, Vec3i a, Vec3i b, double slack) {
  constexpr std::uint8_t all = 7;
  const unsigned in_a = shared_corners(a, b);
  const unsigned in_b = shared_corners(b, a);
  for (int k = 0; k < 3; ++k) {
    const unsigned ends = 1U << k | 1U << (k + 1) % 3;
    const auto edge_pierces = [&](const Vec3i own, const Vec3i other) {
      return pierces(places[own[k]], places[own[(k + 1) % 3]], places[other.x], places[other.y],
                     places[other.z], slack);
    };
    if (((in_a & ends) == 0 && edge_pierces(a, b)) || ((in_b & ends) == 0 && edge_pierces(b, a))) {
      return true;
    }
  }
  for (unsigned left = separate_features({a, all, all}, {b, all, all}); left != 0; left &= left - 1) {
    const std::array<int, 4> n = nodes_of(lowest_bit(left), a, b);
    const PairPoints<double> points{places[n[0]], places[n[1]], places[n[2]], places[n[3]]};
    const Vec3d offset = closest_points(kind_of(lowest_bit(left)), points).offset;
    if (dot(offset, offset) <= square(slack)) {
      return true;
    }
  }
  return false;
}

/// Sets each face's entry in `partners` to the first later face that it intersects, plus 1. The BVH must be
/// fitted.
template <class Team>
WG_STEP void find_initial_intersections(Team& team, const World& world, int* partners) {
  const Contacts& contacts = world.contacts;
  team.reduce_in_warps(contacts.body_faces, [&](int i) {
    for (BvhTraversal neighbors(contacts, i); neighbors.advance();) {
      neighbors.for_each([&](int other) {
        const Vec3i corners = contacts.faces[i].corners;
        const Vec3i others = contacts.faces[other].corners;
        const int part = world.nodes[corners.x].part;
        if ((contacts.within_bodies || world.nodes[others.x].part != part) &&
            faces_intersect(world.start, corners, others, 1e-4 * world.parts[part].self_contact_offset)) {
          contacts.faces[i].starts_intersecting = contacts.faces[other].starts_intersecting = true;
          partners[i] = partners[i] == 0 ? other + 1 : partners[i];
        }
      });
    }
    return Reduction<1>{};
  });
}

}  // namespace warpglass::cloth
