#pragma once

#include <array>
#include <cstdint>

namespace warpglass::fdtd {

/// What a picture shows. The first six are the field components.
enum class Quantity : std::uint8_t { ex, ey, ez, hx, hy, hz, e_abs, h_abs, permittivity, sar, material };

struct QuantityLabel {
  const char* symbol;
  const char* unit;
};

inline QuantityLabel naming(Quantity quantity) {
  constexpr std::array<QuantityLabel, 11> all{{{"Ex", "V/m"},
                                               {"Ey", "V/m"},
                                               {"Ez", "V/m"},
                                               {"Hx", "A/m"},
                                               {"Hy", "A/m"},
                                               {"Hz", "A/m"},
                                               {"|E|", "V/m"},
                                               {"|H|", "A/m"},
                                               {"Permittivity", "ε₀"},
                                               {"SAR", "W/kg"},
                                               {"Material", "1"}}};
  return all.at(static_cast<std::size_t>(quantity));
}

}  // namespace warpglass::fdtd
