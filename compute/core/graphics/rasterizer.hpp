#pragma once

#include <span>

#include "compute/core/graphics/frame.hpp"

namespace warpglass {

/// Draws a lit mesh with shadows and four samples a pixel, at any size, without a display.
Image rasterize(std::span<const MeshVertex> vertices, const MeshTopology& topology, const MeshView& view,
                int width, int height);

}  // namespace warpglass
