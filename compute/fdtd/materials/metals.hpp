#pragma once

#include <array>

namespace warpglass::fdtd {

struct Metal {
  const char* name;
  double conductivity;  ///< At 20 °C, in S/m, from Pozar's Microwave Engineering, appendix F.
};

inline constexpr std::array<Metal, 4> metals{
    {{"copper", 5.813e7}, {"aluminium", 3.816e7}, {"gold", 4.098e7}, {"silver", 6.173e7}}};

/// Above this frequency a metal's conductivity is no longer constant, and it needs a Drude pole.
inline constexpr double highest_metal_frequency = 3e12;

}  // namespace warpglass::fdtd
