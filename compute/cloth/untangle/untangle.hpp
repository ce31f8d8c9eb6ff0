#pragma once

#include "compute/cloth/setup/layout.hpp"

namespace warpglass::cloth {

/// Moves the start positions of bodies that touch or shallowly cross anything until they are clear, and adds
/// a warning for each such body. Throws LocatedError if that would take a large move.
void untangle(const ClothSpec& spec, const Scene& scene, MeshLayout& layout);

}  // namespace warpglass::cloth
