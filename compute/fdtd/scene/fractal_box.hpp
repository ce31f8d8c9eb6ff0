#pragma once

#include "compute/core/scene/scene.hpp"
#include "compute/fdtd/scene/object.hpp"
#include "compute/io/data/voxel_file.hpp"

namespace warpglass::fdtd {

/// Makes a fractal object's voxels, as gprMax does but with other random numbers. Its bounds grow to hold its
/// rough sides and its grass. Throws InputError.
void read_fractal_box(const Entry& entry, Object& object);

}  // namespace warpglass::fdtd
