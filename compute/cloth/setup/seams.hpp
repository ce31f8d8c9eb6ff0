#pragma once

#include "compute/cloth/setup/layout.hpp"

namespace warpglass::cloth {

/// Adds the springs of the stitches, and of the bending across them.
void add_seams(const ClothSpec& spec, const Scene& scene, MeshLayout& layout);

/// Measures how far the seams start open, and chooses the sewing time if the scene leaves that.
void plan_sewing(const ClothSpec& spec, MeshLayout& layout);

}  // namespace warpglass::cloth
