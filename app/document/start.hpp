#pragma once

#include <cstdint>

namespace warpglass {

/// Whether a scene that needs a new run gets one. If not, the window is in its editing state until the user
/// runs it.
enum class Start : std::uint8_t {
  now,
  ifQuick,  ///< Unless the window is already editing, or the run would be long.
  never,
};

}  // namespace warpglass
