#pragma once

// Warpglass's folders in the user's home, by the XDG Base Directory Specification. Each is empty if the user
// has no home.

#include <cstdlib>
#include <filesystem>

namespace warpglass {

inline std::filesystem::path xdg_folder(const char* variable, const char* default_value) {
  const auto folder_in = [](const char* name) {
    const char* value = std::getenv(name);
    return std::filesystem::path(value != nullptr && value[0] == '/' ? value : "");
  };
  if (const auto chosen = folder_in(variable); !chosen.empty()) {
    return chosen / "warpglass";
  }
  const auto home = folder_in("HOME");
  return home.empty() ? home : home / default_value / "warpglass";
}

inline std::filesystem::path cache_folder() {
  return xdg_folder("XDG_CACHE_HOME", ".cache");
}

inline std::filesystem::path state_folder() {
  return xdg_folder("XDG_STATE_HOME", ".local/state");
}

}  // namespace warpglass
