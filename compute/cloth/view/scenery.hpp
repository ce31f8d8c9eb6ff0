#pragma once

// Colours for the cloth, and triangle meshes for its analytic colliders.

#include <vector>

#include "compute/cloth/physics/forces.hpp"
#include "compute/core/graphics/frame.hpp"

namespace warpglass::cloth {

struct BoundingSphere;

inline constexpr Rgba collider_color{205, 208, 214};

/// Pale stripes across each axis, which make the folds easy to read. `stripes` counts them from a corner.
Rgba striped_color(Vec3 color, Vec3d stripes);

/// The colliders as triangles. Appends them to `topology`, and returns their vertices.
std::vector<MeshVertex> tessellate(const std::vector<Collider>& colliders, const BoundingSphere& bounds,
                                   MeshTopology& topology);

}  // namespace warpglass::cloth
