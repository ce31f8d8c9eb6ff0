#pragma once

#include <functional>

#include "compute/core/graphics/color.hpp"
#include "compute/lab/report/report.hpp"

namespace warpglass::lab {

/// A picture of at most 640 pixels a side. A larger one keeps every nth pixel.
Picture make_picture(std::string title, std::int64_t width, std::int64_t height,
                     const std::function<Rgba(std::size_t index)>& color_at);

/// A picture from interleaved red, green and blue levels of 0 to 255.
Picture picture_of_levels(std::string title, int width, int height, const std::vector<float>& levels);

/// The sequential colour map, from near black at 0 to yellow at 1.
Rgba heat_color(double share);

}  // namespace warpglass::lab
