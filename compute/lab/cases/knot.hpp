#pragma once

#include "compute/io/model/model.hpp"

namespace warpglass::lab {

/// A closed, bumpy tube along a (3, 5) torus knot, about 7 across, in 2 × `rings` × `sides` triangles.
ModelMesh knot_mesh(int rings, int sides);

/// A cube about the origin, with flat faces.
ModelMesh cube_mesh(float half_side);

}  // namespace warpglass::lab
