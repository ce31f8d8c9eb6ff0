#include "compute/lab/measure/pictures.hpp"

#include "compute/io/image/png.hpp"

namespace warpglass::lab {
namespace {

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t first = 0; first < bytes.size(); first += 3) {
    const std::string_view group = bytes.substr(first, 3);
    unsigned bits = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      bits = bits << 8 | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0U);
    }
    for (std::size_t i = 0; i < 4; ++i) {
      text += i <= group.size() ? digits[bits >> (18 - 6 * i) & 63] : '=';
    }
  }
  return text;
}

}  // namespace

Picture make_picture(std::string title, std::int64_t width, std::int64_t height,
                     const std::function<Rgba(std::size_t)>& color_at) {
  constexpr std::int64_t longest_side = 640;
  const std::int64_t step = divide_rounding_up(max(width, height), longest_side);
  Image image{static_cast<int>(divide_rounding_up(width, step)),
              static_cast<int>(divide_rounding_up(height, step))};
  for (std::int64_t row = 0; row < height; row += step) {
    for (std::int64_t column = 0; column < width; column += step) {
      image.pixels.push_back(color_at(row * width + column));
    }
  }
  return {std::move(title), base64(png_bytes(image))};
}

Picture picture_of_levels(std::string title, int width, int height, const std::vector<float>& levels) {
  return make_picture(std::move(title), width, height, [&](std::size_t pixel) {
    return pack(Vec3{levels.at(3 * pixel), levels.at(3 * pixel + 1), levels.at(3 * pixel + 2)} / 255);
  });
}

Rgba heat_color(double share) {
  return sequential_color_map()[static_cast<std::size_t>(clamped(share, 0.0, 1.0) * (color_map_size - 1))];
}

}  // namespace warpglass::lab
