#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace warpglass {

static_assert(std::endian::native == std::endian::little, "PC2 is little-endian");

/// The start of a PC2 file. Each sample's points follow it, as three floats each.
struct PointCacheHeader {
  std::array<char, 12> signature{"POINTCACHE2"};
  std::int32_t version = 1;
  std::int32_t points = 0;
  float start_frame = 0;
  float frames_between_samples = 1;
  std::int32_t samples = 0;
};

}  // namespace warpglass
