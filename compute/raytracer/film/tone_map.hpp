#pragma once

#include <cstdint>

#include "compute/core/graphics/color.hpp"

namespace warpglass::raytracer {

enum class ToneMap : std::uint8_t { none, neutral, filmic, reinhard };

/// Khronos PBR Neutral: colours keep their values up to 0.76, less a dielectric's highlight, and then fade to
/// white.
WG_HOST_DEVICE inline Vec3 neutral_tones(Vec3 color) {
  constexpr float highlight = 0.04F;
  constexpr float knee = 0.8F - highlight;
  constexpr float fading = 0.15F;
  const float minimum = -max_component(-color);
  color -=
      (minimum < 2 * highlight ? minimum - square(minimum) / (4 * highlight) : highlight) * Vec3{1, 1, 1};
  const float peak = max_component(color);
  if (peak <= knee) {
    return color;
  }
  const float top = 1 - square(1 - knee) / (peak + 1 - 2 * knee);
  return mix(Vec3{top, top, top}, (top / peak) * color, 1 / (fading * (peak - top) + 1));
}

/// Narkowicz's (2016) fit to the ACES curve.
WG_HOST_DEVICE inline float filmic_tone(float level) {
  level = min(0.6F * level, 1e6F);
  return level * (2.51F * level + 0.03F) / (level * (2.43F * level + 0.59F) + 0.14F);
}

WG_HOST_DEVICE inline Vec3 tone_mapped(Vec3 color, ToneMap map) {
  switch (map) {
    case ToneMap::neutral:
      return neutral_tones(color);
    case ToneMap::filmic:
      return {filmic_tone(color.x), filmic_tone(color.y), filmic_tone(color.z)};
    case ToneMap::reinhard:
      return color / (1 + luminance(color));
    default:
      return color;
  }
}

}  // namespace warpglass::raytracer
