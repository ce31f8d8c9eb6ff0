#pragma once

#include "compute/cloth/setup/body_mesh.hpp"

namespace warpglass::cloth {

/// A mannequin 1 m tall that stands on the origin, facing along z, with its arms out. Its animation lowers
/// them and walks on the spot.
std::shared_ptr<const BodyMesh> walking_figure();

}  // namespace warpglass::cloth
