#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compute/core/graphics/frame.hpp"

namespace warpglass {

/// Linear red, green and blue, from the top left corner.
struct LinearPicture {
  int width = 0;
  int height = 0;
  std::vector<Vec3> pixels;
};

inline constexpr double max_picture_pixels = 16384.0 * 16384;
inline constexpr std::size_t largest_picture_bytes = 2'000'000'000;

// These throw InputError, which names the file.

void require_picture_size(const std::string& name, double width, double height);

/// Decodes PNG, JPEG, WebP, TGA, BMP or GIF, whatever the name says.
Image decode_picture(std::string_view bytes, const std::string& name);

/// Reads OpenEXR or Radiance HDR, or converts an sRGB picture to linear.
LinearPicture read_linear_picture(const std::string& path);

}  // namespace warpglass
