#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "compute/core/math/vec.hpp"

namespace warpglass {

/// An sRGB pixel, in the byte order of PNG and GL_RGBA.
struct alignas(4) Rgba {
  std::uint8_t r = 0;
  std::uint8_t g = 0;
  std::uint8_t b = 0;
  std::uint8_t a = 255;

  bool operator==(const Rgba&) const = default;
};

WG_HOST_DEVICE inline float srgb_from_linear(float linear) {
#ifdef __CUDA_ARCH__
  const float power = __powf(linear, 1 / 2.4F);  // the fast intrinsic is exact enough for eight bits
#else
  const float power = std::pow(linear, 1 / 2.4F);
#endif
  return linear <= 0.0031308F ? 12.92F * linear : 1.055F * power - 0.055F;
}

WG_HOST_DEVICE inline float linear_from_srgb(float encoded) {
  return encoded <= 0.04045F ? encoded / 12.92F : std::pow((encoded + 0.055F) / 1.055F, 2.4F);
}

WG_HOST_DEVICE inline std::uint8_t byte_from_unit(float value) {
  return static_cast<std::uint8_t>(std::rint(255 * clamped(value, 0.0F, 1.0F)));
}

/// Quantizes a colour to eight bits, with no transfer function.
WG_HOST_DEVICE inline Rgba pack(Vec3 color) {
  return {byte_from_unit(color.x), byte_from_unit(color.y), byte_from_unit(color.z)};
}

WG_HOST_DEVICE inline Vec3 unpack(Rgba color) {
  return Vector3<std::uint8_t>{color.r, color.g, color.b}.as<float>() / 255;
}

WG_HOST_DEVICE inline Rgba encode_srgb(Vec3 linear) {
  return pack({srgb_from_linear(linear.x), srgb_from_linear(linear.y), srgb_from_linear(linear.z)});
}

WG_HOST_DEVICE inline Vec3 decode_srgb(Rgba color) {
  const Vec3 encoded = unpack(color);
  return {linear_from_srgb(encoded.x), linear_from_srgb(encoded.y), linear_from_srgb(encoded.z)};
}

WG_HOST_DEVICE inline float luminance(Vec3 linear) {
  return dot(linear, {0.2126F, 0.7152F, 0.0722F});
}

/// A colour in Ottosson's perceptual Oklab space, in polar form.
struct Oklch {
  float lightness;
  float chroma;
  float hue_degrees;
};

/// `size` colours through evenly spaced stops, blended in Oklab so that equal steps look equal.
std::vector<Rgba> gradient(const std::vector<Oklch>& stops, int size);

/// `size` colours round a cycle, blended as sRGB values. The stops are one or more rows of a position from 0
/// to 1 and a linear colour, in any order.
std::vector<Rgba> cyclic_gradient(const std::vector<double>& stops, int size);

/// A plot's series colour as "#rrggbb". No two are the same. The first nine are distinct on dark and light,
/// and with colour-vision deficiency.
std::string series_color(std::size_t index);

inline constexpr int color_map_size = 511;  ///< Odd, so that a diverging map has a middle.

/// For magnitudes: the lightness rises evenly from violet to yellow.
const std::vector<Rgba>& sequential_color_map();

/// For signed values: the lightness rises evenly from a dark zero, to blue below and orange above.
const std::vector<Rgba>& diverging_color_map();

}  // namespace warpglass
