#pragma once

#include "compute/core/simulation.hpp"

namespace warpglass {

/// What the choice of a back end needs to know about a scene.
struct BackendHints {
  /// Whether the scene is so small that the CPU might win, so that `auto` should time both back ends.
  bool (*is_small)(const Scene&) = [](const Scene&) { return false; };

  /// What this computer lacks to run the scene on its GPU, or an empty string. `auto` then takes the CPU.
  std::string (*lacks_for_gpu)(const Scene&) = [](const Scene&) { return std::string(); };

  /// The most MPI ranks that can share the scene. Its results are then complete only at the end.
  int (*max_ranks)(const Scene&) = [](const Scene&) { return 1; };

  /// How many runs like this scene it takes to keep the GPU busy, and that it has the memory for.
  int (*concurrent_runs)(const Scene&) = [](const Scene&) { return 1; };
};

/// The type's hints, or the defaults if it has none.
inline const BackendHints& backend_hints_of(const SimulationType& type) {
  static const BackendHints defaults;
  return type.backend_hints != nullptr ? *type.backend_hints : defaults;
}

}  // namespace warpglass
