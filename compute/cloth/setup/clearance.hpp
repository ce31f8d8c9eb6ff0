#pragma once

#include "compute/cloth/collision/analytic_colliders.hpp"
#include "compute/cloth/setup/layout.hpp"

namespace warpglass::cloth {

/// A node's gap to an analytic collider at the start. It is negative where the penalty would act.
inline Separation clearance(const MeshLayout& layout, const Collider& collider, int node) {
  Separation separation = separation_from(collider, hard_radius(collider, layout.reaches[node]),
                                          layout.start[node] - collider.point);
  separation.gap -= layout.parts[layout.nodes[node].part].depth;
  return separation;
}

}  // namespace warpglass::cloth
