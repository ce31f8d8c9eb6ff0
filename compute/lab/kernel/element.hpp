#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace warpglass::lab {

/// The type of a number in a kernel's argument.
enum class Element : std::uint8_t {
  float32,
  float64,
  int32,
  uint32,
  int64,
  uint8,
  half,
  bfloat16,
  int16,
  uint16,
  int8,
  uint64,
};

struct ElementInfo {
  const char* name;  ///< As a kernel's file spells it.
  std::size_t bytes;
  bool is_real;
  bool is_signed;
};

/// In the order of Element.
inline constexpr std::array<ElementInfo, 12> element_infos{{{"float", 4, true, true},
                                                            {"double", 8, true, true},
                                                            {"int", 4, false, true},
                                                            {"unsigned", 4, false, false},
                                                            {"int64", 8, false, true},
                                                            {"uchar", 1, false, false},
                                                            {"half", 2, true, true},
                                                            {"bfloat16", 2, true, true},
                                                            {"short", 2, false, true},
                                                            {"ushort", 2, false, false},
                                                            {"char", 1, false, true},
                                                            {"uint64", 8, false, false}}};

inline const ElementInfo& info_of(Element element) {
  return element_infos.at(static_cast<std::size_t>(element));
}

}  // namespace warpglass::lab
