#pragma once

#include "compute/core/simulation.hpp"

namespace warpglass {

// The [image] table of the simulations whose result is a picture.

Section image_section();
void resize_image(Scene& scene, int width, int height);

/// The memory that an image needs, from the bytes a pixel. `result_bytes` is what each adds to data.h5.
Footprint image_footprint(const Scene& scene, double working_bytes, double result_bytes);

}  // namespace warpglass
