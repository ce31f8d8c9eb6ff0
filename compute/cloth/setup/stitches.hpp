#pragma once

#include "compute/cloth/setup/boundary.hpp"

namespace warpglass::cloth {

/// The stitches of the bodies' files and of the scene's seams, between nodes. A boundary vertex that lies on
/// another boundary's edge gets one too. Throws InputError if a seam names a vertex that no element uses.
std::vector<Stitch> find_stitches(const ClothSpec& spec, const Scene& scene, const MeshLayout& layout,
                                  const Boundary& boundary);

}  // namespace warpglass::cloth
